#include "toolchains/kits/choices.h"

#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/settings.h"
#include "toolchains/libraries/detect.h"
#include "toolchains/libraries/loader.h"
#include "toolchains/model/advice.h"

namespace kitprobe {
namespace {

void check_compiler(const Host& host, const Framework& framework, const Compiler& compiler, const CompilerFacts& facts,
                    Findings& found) {
  const std::string fix =
      "Use another compiler; `kitprobe kits`, with the same `--match-python`, lists those that fit.";
  if (facts.library == StandardLibrary::libcxx) {
    found.push_back(
        {Code::cxx11_abi_mismatch,
         fmt::format("{} was built with libstdc++, and {} uses libc++.", framework.label(), compiler.label()),
         compiler.cxx.text(), fix});
  } else if (facts.family == Family::gcc && facts.version.major() < framework.oldest_gcc) {
    found.push_back({Code::host_compiler_too_old,
                     fmt::format("The headers of {} need GCC {} or later.", framework.label(), framework.oldest_gcc),
                     compiler.cxx.text(), fix});
  } else if (is_too_old_for(host.files, framework.libstdcxx, facts)) {
    found.push_back({Code::libstdcxx_runtime_too_old,
                     fmt::format("{} loads an older libstdc++ than that of {}, so an extension may not import.",
                                 framework.python, compiler.label()),
                     framework.libstdcxx.text(), fix, Severity::warning});
  }
}

// An extension runs in the same process as the framework's library wheels, so it must be built against them.
void take_wheels(const Host& host, const Inventory& inventory, const Framework& framework, Kit& kit) {
  const Path wheels = resolve(host.files, framework.root.parent() / backend_of(kit).vendor->places.wheel_package);
  for (const Library& library : inventory.libraries) {
    const bool is_taken = has(map_to(kit.libraries, &Library::kind), library.kind);
    if (!is_taken && !library.kind->is_part_of_toolkit() && library.file.is_within(wheels))
      kit.libraries.push_back(library);
  }
}

// The frameworks of the requested Python, each with oneDNN's headers if the machine has them.
std::vector<Framework> frameworks_wanted(const Host& host, const Inventory& inventory, const Requirements& wanted) {
  auto frameworks = filtered(inventory.frameworks, [&](const Framework& one) { return one.python == wanted.python; });
  for (Framework& framework : frameworks) {
    const auto major = int_after(framework.onednn.name(), ".so.");
    const Library* fitting = first_where(inventory.libraries, [&](const Library& one) {
      return one.kind->name == "onednn" && one.version.major() == major &&
             has_whole_onednn_headers(host.files, one.include_dir);
    });
    if (framework.onednn_headers.empty() && fitting != nullptr) framework.onednn_headers = fitting->include_dir;
    // With `--gpu off`, don't check the framework's architectures against this machine's GPUs.
    if (wanted.gpu == GpuMode::off && !inventory.gpu.gpus.empty()) framework.architectures.clear();
  }
  return frameworks;
}

constexpr Package cmake_package{{"cmake", "cmake", "cmake", "cmake", "cmake"}, "", "cmake", "cmake"};
constexpr Package ninja_package{{"ninja-build", "ninja-build", "ninja", "ninja", "ninja"}, "", "samurai", "ninja"};

bool supports(const Version& cmake, const CmakeFeature& feature) {
  return cmake >= feature.least && (cmake.major() < 4 || cmake >= feature.least_of_4);
}

std::vector<CmakeFeature> features_needed(const Kit& kit, const CmakeNeeds& project) {
  std::vector<CmakeFeature> features{{{3, 21}, "A preset with a toolchain file"}, {project.least, project.reason}};
  if (kit.generator == Generator::vs2026) features.push_back({{4, 2}, "The generator of Visual Studio 2026"});
  if (const MsvcFacts* msvc = kit.compiler.msvc(); msvc != nullptr && is_visual_studio(kit.generator)) {
    // Older ones take 14.4x for a toolset v144, and know another toolset than the default by its whole version only.
    const std::string reason = fmt::format("The Visual Studio generator with MSVC {}", msvc->toolset.version.first(2));
    if (msvc->toolset.version >= Version{14, 40}) features.push_back({{3, 29}, reason});
    if (!msvc->toolset.is_default) features.push_back({{3, 25}, reason});
  }
  if (kit.toolkit) append(features, backend_of(kit).cmake_features(kit));
  return features;
}

using Tools = std::vector<std::reference_wrapper<const BuildTool>>;

Tools tools_of(const Inventory& inventory, ToolKind kind) {
  return filtered(Tools(inventory.build_tools.begin(), inventory.build_tools.end()),
                  [&](const BuildTool& tool) { return tool.kind == kind; });
}

// Why the kit cannot use `library`, or nothing if it can.
std::optional<Finding> check_library(const Library& library, const LibraryNeed& need, const Kit& kit) {
  const std::string version = library.version.empty() ? "of unknown version" : library.version.text();
  const std::string label = fmt::format("{} {} in {}", library.name(), version, library.root);
  if (library.version.empty() ? !need.versions.text().empty() : !need.versions.holds(library.version)) {
    return Finding{Code::requirement_unmet, fmt::format("{} is not the required {}.", label, need.text()),
                   library.file.text(), "Install that version, or change `--with`."};
  }
  if (!kit.toolkit || !kit.toolkit->is_cuda()) return std::nullopt;
  const int major = kit.toolkit->version().major();
  const std::string fix = fmt::format(
      "Install a {} for CUDA {} in a directory of its own, and name that with `--search`.", library.name(), major);
  if (library.cuda_major && *library.cuda_major != major) {
    return Finding{Code::library_cuda_mismatch,
                   fmt::format("{} was built for CUDA {}, not {}.", label, *library.cuda_major, major),
                   library.file.text(), fix};
  }
  const bool is_of_another = !library.toolkit.empty() && library.toolkit != kit.toolkit->root;
  if (is_of_another && library.include_dir.is_within(library.toolkit) && library.toolkit.text() != "/usr") {
    return Finding{Code::library_cuda_mismatch, fmt::format("{} is inside another toolkit.", label),
                   "its include directory would bring that toolkit's headers along", fix};
  }
  return std::nullopt;
}

// Adds the best copy of a library to the kit, or returns why no copy can be used.
std::optional<Finding> add_library(const Inventory& inventory, const LibraryNeed& need, Kit& kit) {
  const auto is_own = [&](const Library& library) { return kit.toolkit && library.toolkit == kit.toolkit->root; };
  std::vector<Library> candidates = filtered(inventory.libraries, [&](const Library& library) {
    if (library.kind != need.kind) return false;
    if (is_own(library) && kit.toolkit->has_other_target_dir && !library.file.is_within(kit.toolkit->home()))
      return false;
    return need.kind->is_part_of_toolkit() ? is_own(library)
                                           : (kit.toolkit && kit.toolkit->is_cuda()) || !need.kind->needs_toolkit();
  });
  std::ranges::stable_partition(candidates, [&](const Library& library) {
    return library.provenance.priority == priority::hinted || is_own(library);
  });

  const Library* best = first_where(candidates, [&](const Library& one) { return !check_library(one, need, kit); });
  if (best != nullptr) {
    kit.libraries.push_back(*best);
    return std::nullopt;
  }
  if (!candidates.empty()) return check_library(candidates.front(), need, kit);

  const std::string stem(need.kind->file_stem);
  const std::string file = kit.compiler.cxx.is_windows() ? stem + ".lib and its DLL" : "lib" + stem + ".so";
  std::string fix =
      "Install its development package" +
      with_package(inventory, need.kind->package, kit.toolkit ? &*kit.toolkit : nullptr) +
      (need.kind->is_part_of_toolkit() ? " into that toolkit." : ", or name its directory with `--search`.");
  if (kit.compiler.cross) {
    fix =
        fmt::format("Install its development package for {}{}.", kit.cross_processor(),
                    need.kind->is_part_of_toolkit() ? " into that toolkit" : ", or name its directory with `--search`");
  }
  if (need.kind->needs_toolkit() && kit.toolkit && !kit.toolkit->is_cuda())
    fix = "It is a library for CUDA. Drop it from `--with`, or change `--backend`.";
  if (need.kind->is_part_of_toolkit() && kit.toolkit && kit.toolkit->provenance.is_own_install())
    fix =
        "kitprobe adds nothing to a toolkit that it installed. With micromamba, mamba or conda, `kitprobe install` "
        "gets one that has it.";
  return Finding{need.kind->if_missing,
                 fmt::format("No {} was found for {}.", LibraryNeed{need.kind, need.versions}.text(),
                             kit.toolkit ? kit.toolkit->label() : "a kit with no toolkit"),
                 fmt::format("looked for {} with {}", need.kind->header, file), fix};
}

void choose_visual_studio(Generator wanted, Kit& kit) {
  const MsvcFacts* msvc = kit.compiler.is_cl() ? kit.compiler.msvc() : nullptr;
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

// Keeps only the CMakes that match `versions`. Returns a finding if none is left.
std::optional<Finding> keep_versions(Tools& cmakes, const VersionRange& versions) {
  const Strings found = map_to(cmakes, [](const BuildTool& one) {
    return one.version ? one.version->text() : "a broken one, " + one.path.text();
  });
  std::erase_if(cmakes, [&](const BuildTool& one) { return !one.version || !versions.holds(*one.version); });
  if (!cmakes.empty()) return std::nullopt;
  return Finding{Code::requirement_unmet, fmt::format("No CMake matches {}.", versions),
                 "found " + (found.empty() ? "none" : join(found, ", ")),
                 "Install it, or name the directory that holds it with `--search DIR`."};
}

Version version_on_path(const Tools& tools) {
  const auto* on_path = first_where(tools, [](const BuildTool& one) { return one.is_default; });
  return on_path == nullptr ? Version() : on_path->get().version.value_or(Version());
}

Finding why_no_cmake_works(const Inventory& inventory, const Tools& cmakes, const Path& pinned) {
  for (const BuildTool& cmake : cmakes) {
    if (cmake.problem) return cmake.problem->as(Severity::error);
  }
  return {
      Code::cmake_missing, pinned.empty() ? "No CMake was found." : fmt::format("{} is not a program.", pinned), "",
      "Install CMake 3.21 or later" + with_package(inventory, cmake_package) + ", or name one with `--cmake PATH`."};
}

// `refusal` is of the first CMake that was too old, if any was.
std::string why_not_default_cmake(const Requirements& wanted, const Version& on_path,
                                  const std::optional<Finding>& refusal) {
  if (wanted.cmake) return "as asked";
  if (on_path.empty()) return "PATH has none that works";
  if (!refusal) return fmt::format("{} on PATH is too new for the project", on_path);
  return fmt::format("PATH has {}. {}", on_path, refusal->message);
}

}  // namespace

void follow_frameworks(const Pairing& pairing, Kit& kit) {
  kit.frameworks = frameworks_wanted(pairing.host, pairing.inventory, pairing.wanted);
  for (const Framework& framework : kit.frameworks) {
    kit.standard = std::max(kit.standard, framework.standard);
    const auto& toolkit = kit.toolkit;
    if (toolkit && !framework.cuda.empty()) take_wheels(pairing.host, pairing.inventory, framework, kit);
    if (!toolkit || !toolkit->facts || !pairing.inventory.gpu.gpus.empty()) continue;
    const Strings known = map_to(toolkit->facts->architectures, &Architecture::name);
    const auto both =
        filtered(framework.architectures, [&](const Architecture& one) { return has(known, one.name()); });
    if (!both.empty()) kit.architectures = both;
  }
}

void enforce_frameworks(const Pairing& pairing, Kit& kit) {
  Findings& found = kit.findings;
  for (const Framework& framework : kit.frameworks) {
    if (framework.problem) {
      found.push_back(*framework.problem);
      continue;
    }

    if (kit.compiler.facts) check_compiler(pairing.host, framework, kit.compiler, *kit.compiler.facts, found);
    if (kit.standard < framework.standard) {
      found.push_back({Code::standard_too_old, fmt::format("{} needs C++{}.", framework.label(), framework.standard),
                       "", fmt::format("Use `--std {}`, or leave it out.", framework.standard)});
    }
    if (framework.has_cxx11_abi != kit.frameworks.front().has_cxx11_abi) {
      found.push_back({Code::cxx11_abi_mismatch, "PyTorch and PaddlePaddle differ in the ABI of libstdc++.",
                       framework.python.text(), "Give each an environment of its own."});
    }
    if (!framework.onednn.empty() && framework.onednn_headers.empty()) {
      found.push_back({Code::onednn_macro_mismatch,
                       fmt::format("{} has oneDNN, whose headers are not here, so PADDLE_WITH_DNNL is left undefined.",
                                   framework.label()),
                       fmt::format("{} has no whole dnnl.hpp to go with it", framework.onednn),
                       "An operator that uses only paddle/extension.h does not need it. For others, install oneDNN's "
                       "headers of that major version, and name their prefix with `--search`."});
    }
  }
}

void choose_cmake(const Pairing& pairing, Kit& kit) {
  const Inventory& inventory = pairing.inventory;
  const Requirements& wanted = pairing.wanted;
  Tools cmakes = tools_of(inventory, ToolKind::cmake);
  kit.cmake_on_path = version_on_path(cmakes);
  const Path pinned = wanted.cmake ? wanted.cmake->path : Path();
  if (!pinned.empty())
    std::erase_if(cmakes, [&](const BuildTool& one) { return !is_named_by(pairing.host, one, pinned); });
  const auto unmet = wanted.cmake && pinned.empty() ? keep_versions(cmakes, wanted.cmake->versions) : std::nullopt;
  if (unmet) {
    kit.findings.push_back(*unmet);
    return;
  }
  std::optional<Finding> too_old;

  const auto is_too_new = [&](const BuildTool& one) {
    return pairing.cmake_needs.predates_3_5 && one.version >= Version{4};
  };
  if (pairing.cmake_needs.predates_3_5) std::ranges::stable_partition(cmakes, std::not_fn(is_too_new));
  const std::vector<CmakeFeature> features = features_needed(kit, pairing.cmake_needs);
  for (const BuildTool& cmake : cmakes) {
    if (!cmake.version) continue;
    const CmakeFeature* lacking =
        first_where(features, [&](const auto& one) { return !supports(*cmake.version, one); });
    if (lacking == nullptr) {
      kit.cmake = cmake;
      if (!cmake.is_default) kit.cmake_reason = why_not_default_cmake(wanted, kit.cmake_on_path, too_old);
      if (!is_too_new(cmake)) return;
      kit.findings.push_back({Code::cmake_too_new, "CMake 4 refuses a project that asks for less than 3.5.",
                              fmt::format("{} is {}", cmake.path, *cmake.version),
                              "Install CMake 3, or add `-D CMAKE_POLICY_VERSION_MINIMUM=3.5`."});
      return;
    }
    if (too_old) continue;
    const Version& least = *cmake.version < lacking->least ? lacking->least : lacking->least_of_4;
    too_old = {Code::cmake_too_old, fmt::format("{} needs CMake {} or later.", lacking->reason, least),
               fmt::format("{} is {}", cmake.path, *cmake.version),
               "Install a newer CMake, or name one with `--cmake`."};
  }
  kit.findings.push_back(too_old ? *too_old : why_no_cmake_works(inventory, cmakes, pinned));
}

void choose_generator(const Pairing& pairing, Kit& kit) {
  const Inventory& inventory = pairing.inventory;
  const Requirements& wanted = pairing.wanted;
  std::vector acceptable{Generator::ninja};
  if (kit.compiler.is_cl()) acceptable.push_back(Generator::visual_studio);
  if (!pairing.host.is_windows()) acceptable.push_back(Generator::make);
  if (wanted.generator) acceptable = {*wanted.generator};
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
  const std::string programs(acceptable.size() == 1 ? name_of(tool_of(acceptable.front())) : "ninja or make");
  kit.findings.push_back(
      {Code::generator_missing, fmt::format("No working {} was found.", programs), "",
       fmt::format("Install {}{}.", programs, programs == "make" ? "" : with_package(inventory, ninja_package))});
}

void choose_libraries(const Pairing& pairing, Kit& kit) {
  for (const LibraryNeed& need : pairing.wanted.libraries.value_or(std::vector<LibraryNeed>())) {
    // The kit has the library already if it was listed twice, or came with a framework.
    const Library* chosen = first_where(kit.libraries, [&](const Library& one) { return one.kind == need.kind; });
    const auto problem = chosen ? check_library(*chosen, need, kit) : add_library(pairing.inventory, need, kit);
    if (problem) kit.findings.push_back(need.optional ? problem->as(Severity::note) : *problem);
  }
}

}  // namespace kitprobe
