#include "toolchains/kits/choices.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/settings.h"
#include "toolchains/model/advice.h"

namespace kitprobe {
namespace {

constexpr Package cmake_package{{"cmake", "cmake", "cmake", "cmake", "cmake"}};
constexpr Package ninja_package{{"ninja-build", "ninja-build", "ninja", "ninja", "ninja"}};

bool is_in(const Version& cmake, const CmakeFeature& feature) {
  return cmake >= feature.least && (cmake.major() < 4 || cmake >= feature.least_of_4);
}

std::vector<CmakeFeature> features_needed(const Kit& kit, const CmakeNeeds& project) {
  std::vector<CmakeFeature> features{{{3, 21}, "A preset with a toolchain file"}, {project.least, project.reason}};
  if (kit.generator == Generator::vs2026) features.push_back({{4, 2}, "The generator of Visual Studio 2026"});
  if (kit.toolkit) append(features, backend_of(kit).cmake_features(kit));
  return features;
}

using Tools = std::vector<std::reference_wrapper<const BuildTool>>;

Tools tools_of(const Inventory& inventory, ToolKind kind) {
  Tools tools(inventory.build_tools.begin(), inventory.build_tools.end());
  std::erase_if(tools, [&](const BuildTool& tool) { return tool.kind != kind; });
  return tools;
}

// Why `library` cannot serve the kit, or nothing.
std::optional<Finding> objection_to(const Library& library, const LibraryNeed& need, const Kit& kit) {
  const std::string version = library.version.empty() ? "of unknown version" : library.version.text();
  const std::string label = fmt::format("{} {} in {}", library.name(), version, library.root);
  if (library.version.empty() ? !need.versions.text().empty() : !need.versions.holds(library.version)) {
    return Finding{Code::requirement_unmet, fmt::format("{} is not the required {}.", label, need.text()),
                   library.file.text(), "Install that version, or change `--with`."};
  }
  if (!kit.toolkit) return std::nullopt;
  const int major = kit.toolkit->version().major();
  const std::string fix = fmt::format("Install a {} for CUDA {} in a folder of its own, and name that with `--search`.",
                                      library.name(), major);
  if (library.cuda_major && *library.cuda_major != major) {
    return Finding{Code::library_cuda_mismatch,
                   fmt::format("{} was built for CUDA {}, not {}.", label, *library.cuda_major, major),
                   library.file.text(), fix};
  }
  if (!library.toolkit.empty() && library.toolkit != kit.toolkit->root && library.toolkit.text() != "/usr") {
    return Finding{Code::library_cuda_mismatch, fmt::format("{} lies inside another toolkit.", label),
                   "its include folder would bring that toolkit's headers along", fix};
  }
  return std::nullopt;
}

void choose_library(const Inventory& inventory, const LibraryNeed& need, Kit& kit) {
  const auto is_own = [&](const Library& library) { return kit.toolkit && library.toolkit == kit.toolkit->root; };
  std::vector<Library> candidates = inventory.libraries;
  std::erase_if(candidates, [&](const Library& library) {
    return library.kind != need.kind || (need.kind->is_part_of_toolkit() && !is_own(library)) ||
           (need.kind->needs_toolkit() && !kit.toolkit);
  });
  std::ranges::stable_partition(candidates, [&](const Library& library) {
    return library.provenance.priority == priority::hinted || is_own(library);
  });

  std::optional<Finding> reason;
  for (const Library& library : candidates) {
    const auto objection = objection_to(library, need, kit);
    if (!objection) {
      kit.libraries.push_back(library);
      return;
    }
    if (!reason) reason = objection;
  }
  if (!reason) {
    const bool in_toolkit = need.kind->is_part_of_toolkit();
    const std::string stem(need.kind->file_stem);
    const std::string file = kit.compiler.cxx.is_windows() ? stem + ".lib and its DLL" : "lib" + stem + ".so";
    reason = {need.kind->if_missing,
              fmt::format("No {} was found for {}.", LibraryNeed{need.kind, need.versions}.text(),
                          kit.toolkit ? kit.toolkit->label() : "a kit with no toolkit"),
              fmt::format("looked for {} with {}", need.kind->header, file),
              "Install its development package" +
                  with_package(inventory, need.kind->package, kit.toolkit ? &*kit.toolkit : nullptr) +
                  (in_toolkit ? " into that toolkit." : ", or name its folder with `--search`.")};
  }
  kit.findings.push_back(need.optional ? reason->as(Severity::note) : *reason);
}

void choose_visual_studio(Generator wanted, Kit& kit) {
  const MsvcFacts* msvc = kit.compiler.msvc();
  const int major = msvc == nullptr ? 0 : msvc->studio.version.major();
  kit.generator = year_of_visual_studio(major)
                      ? static_cast<Generator>(static_cast<int>(Generator::vs2017) + major - 15)
                      : Generator::visual_studio;
  if (msvc == nullptr || msvc->studio.msbuild.empty() || kit.generator == Generator::visual_studio ||
      (wanted != Generator::visual_studio && wanted != kit.generator)) {
    kit.findings.push_back(
        {Code::generator_missing,
         fmt::format("{} cannot build with the generator {}.", kit.compiler.label(), name_of(wanted)),
         msvc == nullptr ? "" : "it belongs to " + msvc->studio.label(),
         "Install Ninja, and use `--generator Ninja`."});
    return;
  }
  kit.build_program = {.path = msvc->studio.msbuild, .version = msvc->studio.version};
  if (generator_toolset(kit) || !kit.toolkit) return;
  kit.findings.push_back({Code::vs_integration_missing,
                          fmt::format("MSBuild of {} has no files for {}.", msvc->studio.label(), kit.toolkit->label()),
                          fmt::format("neither {} nor {} holds them", msvc->studio.root, kit.toolkit->root),
                          "Use `--generator Ninja`, or install the toolkit's Visual Studio integration."});
}

// Drops those of other versions, and gives the finding if that leaves none.
std::optional<Finding> keep_versions(Tools& cmakes, const VersionRange& versions) {
  const Strings found = map_to(cmakes, [](const BuildTool& one) {
    return one.version ? one.version->text() : "a broken one, " + one.path.text();
  });
  std::erase_if(cmakes, [&](const BuildTool& one) { return !one.version || !versions.holds(*one.version); });
  if (!cmakes.empty()) return std::nullopt;
  return Finding{Code::requirement_unmet, fmt::format("No CMake matches {}.", versions),
                 "found " + (found.empty() ? "none" : join(found, ", ")),
                 "Install it, or name the folder that holds it with `--search DIR`."};
}

}  // namespace

void choose_cmake(const Pairing& pairing, Kit& kit) {
  const auto& [host, inventory, wanted, project] = pairing;
  Tools cmakes = tools_of(inventory, ToolKind::cmake);
  const Path pinned = wanted.cmake ? wanted.cmake->path : Path();
  if (!pinned.empty())
    std::erase_if(cmakes, [&](const BuildTool& one) { return !is_named_by(pairing.host, one, pinned); });
  if (const auto unmet =
          wanted.cmake && pinned.empty() ? keep_versions(cmakes, wanted.cmake->versions) : std::nullopt) {
    kit.findings.push_back(*unmet);
    return;
  }
  const auto* broken = first_where(cmakes, [](const BuildTool& one) { return one.problem.has_value(); });
  Finding reason{
      Code::cmake_missing, pinned.empty() ? "No CMake was found." : fmt::format("{} is no program.", pinned), "",
      "Install CMake 3.21 or later" + with_package(inventory, cmake_package) + ", or name one with `--cmake PATH`."};
  if (broken != nullptr) reason = broken->get().problem.value_or(reason).as(Severity::error);

  const auto is_too_new = [&](const BuildTool& one) {
    return pairing.project.predates_3_5 && one.version >= Version{4};
  };
  std::ranges::stable_partition(cmakes, std::not_fn(is_too_new));
  const std::vector<CmakeFeature> features = features_needed(kit, project);
  for (const BuildTool& cmake : cmakes) {
    if (!cmake.version) continue;
    const CmakeFeature* lacking = first_where(features, [&](const auto& one) { return !is_in(*cmake.version, one); });
    if (lacking == nullptr) {
      kit.cmake = cmake;
      if (!is_too_new(cmake)) return;
      kit.findings.push_back({Code::cmake_too_new, "CMake 4 refuses a project that asks for less than 3.5.",
                              fmt::format("{} is {}", cmake.path, *cmake.version),
                              "Install CMake 3, or add `-D CMAKE_POLICY_VERSION_MINIMUM=3.5`."});
      return;
    }
    if (reason.code == Code::cmake_too_old) continue;
    const Version& least = *cmake.version < lacking->least ? lacking->least : lacking->least_of_4;
    reason = {Code::cmake_too_old, fmt::format("{} needs CMake {} or later.", lacking->reason, least),
              fmt::format("{} is {}", cmake.path, *cmake.version),
              "Install a newer CMake, or name one with `--cmake`."};
  }
  kit.findings.push_back(reason);
}

void choose_generator(const Pairing& pairing, Kit& kit) {
  const auto& [host, inventory, wanted, project] = pairing;
  const auto acceptable =
      wanted.generator
          ? std::vector{*wanted.generator}
          : std::vector{Generator::ninja, kit.compiler.msvc() ? Generator::visual_studio : Generator::make};
  for (const Generator generator : acceptable) {
    if (is_visual_studio(generator)) {
      choose_visual_studio(generator, kit);
      return;
    }
    for (const BuildTool& program : tools_of(inventory, tool_of(generator))) {
      if (!program.usable()) continue;
      kit.generator = generator;
      kit.build_program = program;
      return;
    }
  }
  kit.generator = acceptable.front();
  const std::string programs(wanted.generator ? name_of(tool_of(*wanted.generator)) : "ninja or make");
  kit.findings.push_back(
      {Code::generator_missing, fmt::format("No working {} was found.", programs), "",
       fmt::format("Install {}{}.", programs, programs == "make" ? "" : with_package(inventory, ninja_package))});
}

void choose_libraries(const Pairing& pairing, Kit& kit) {
  const auto& [host, inventory, wanted, project] = pairing;
  for (const LibraryNeed& need : wanted.libraries.value_or(std::vector<LibraryNeed>())) {
    const Library* chosen = first_where(kit.libraries, [&](const Library& one) { return one.kind == need.kind; });
    if (chosen == nullptr) {
      choose_library(inventory, need, kit);
    } else if (const auto objection = objection_to(*chosen, need, kit)) {  // named twice, or a framework's
      kit.findings.push_back(need.optional ? objection->as(Severity::note) : *objection);
    }
  }
}

}  // namespace kitprobe
