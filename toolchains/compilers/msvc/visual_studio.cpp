#include "toolchains/compilers/msvc/visual_studio.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

using nlohmann::json;

constexpr int oldest_major = 15;
constexpr std::string_view cpp_component = "Microsoft.VisualStudio.Component.VC.Tools.x86.x64";

Path first_existing(const Files& files, const Path& root, std::initializer_list<std::string_view> names) {
  const auto* name = first_where(names, [&](std::string_view one) { return exists(files, root / one); });
  return name == nullptr ? Path() : root / *name;
}

const json& at(const json& object, const char* pointer) {
  static const json null;
  const json::json_pointer place(pointer);
  return object.is_object() && object.contains(place) ? object.at(place) : null;
}

std::string text_at(const json& object, const char* pointer) {
  const json& value = at(object, pointer);
  return value.is_string() ? value.get<std::string>() : "";
}

// Reads a vswhere entry or a state.json. They share most keys; where they differ, both spellings are read.
VisualStudio described_by(const json& entry, const std::string& source) {
  const std::string product = text_at(entry, "/productId") + text_at(entry, "/product/id");
  return {.root = Path(text_at(entry, "/installationPath"), Syntax::windows),
          .version = Version::parse(text_at(entry, "/installationVersion")).value_or(Version()),
          .edition = product.substr(product.rfind('.') + 1),
          .is_preview = at(entry, "/isPrerelease") == true ||
                        lowercase(text_at(entry, "/catalogInfo/productMilestoneIsPreRelease")) == "true",
          .is_complete = at(entry, "/isComplete") != false && at(entry, "/errors/failedPackages").empty() &&
                         at(entry, "/errors/skippedPackages").empty(),
          .provenance = {{source}}};
}

Paths program_files(const Host& host) {
  Paths bases;
  for (const char* name : {"ProgramFiles(x86)", "ProgramFiles", "ProgramW6432"}) {
    if (const Path base(host.environment.get(name), Syntax::windows); base.is_absolute()) add_once(bases, base);
  }
  return bases;
}

// vswhere's output can change while its file stays the same, so it is never cached.
std::vector<VisualStudio> from_vswhere(const Host& host) {
  const Paths dirs =
      map_to(program_files(host), [](const Path& base) { return base / "Microsoft Visual Studio/Installer"; });
  const auto vswhere = find_program(host.files, dirs, "vswhere");
  if (!vswhere) return {};
  const Outcome outcome =
      host.processes.run({.program = *vswhere,
                          .arguments = {"-all", "-prerelease", "-products", "*", "-format", "json", "-utf8"},
                          .environment = host.environment,
                          .deadline = host.deadline});
  const json entries = json::parse(outcome.out, nullptr, false);
  if (!outcome.succeeded() || !entries.is_array()) return {};
  return map_to(entries, [](const json& entry) { return described_by(entry, "vswhere"); });
}

std::vector<VisualStudio> from_state_files(const Host& host) {
  Paths caches{Path(host.environment.get("ProgramData"), Syntax::windows) / "Microsoft/VisualStudio/Packages"};
  for (const char* key :
       {R"(HKLM\SOFTWARE\Microsoft\VisualStudio\Setup)", R"(HKLM\SOFTWARE\Policies\Microsoft\VisualStudio\Setup)"}) {
    if (const auto moved = host.registry_text(key, "CachePath")) caches.emplace_back(*moved, Syntax::windows);
  }
  std::vector<VisualStudio> found;
  for (const Path& cache : caches) {
    for (const Path& file : cache.is_absolute() ? glob(host.files, cache, "_Instances/*/state.json") : Paths()) {
      found.push_back(described_by(json::parse(read_or_empty(host.files, file), nullptr, false), "installer state"));
    }
  }
  return found;
}

// The parent directory is named by year up to 2022, and by major version after that.
VisualStudio in_default_dir(const Files& files, const Path& root) {
  const int number = parse_int(root.parent().name()).value_or(0);
  int major = number < 2000 ? number : 0;
  for (int known = oldest_major; year_of_visual_studio(known); ++known) {
    if (year_of_visual_studio(known) == number) major = known;
  }
  const std::string settings = read_or_empty(files, root / "Common7/IDE/devenv.isolation.ini");
  return {
      .root = root,
      .version = Version::parse_start(after(settings, "InstallationVersion=").value_or("")).value_or(Version{major, 0}),
      .edition = root.name(),
      .is_preview = has(Strings{"preview", "insiders"}, lowercase(root.name())),
      .provenance = {{"default folder"}}};
}

std::vector<VisualStudio> from_dirs(const Host& host) {
  std::vector<VisualStudio> found;
  for (const Path& base : program_files(host)) {
    for (const Path& root : glob(host.files, base, "Microsoft Visual Studio/*/*")) {
      // An uninstall leaves directories behind, but not these files.
      const Path script =
          first_existing(host.files, root, {"Common7/Tools/VsDevCmd.bat", "VC/Auxiliary/Build/vcvars64.bat"});
      if (!script.empty()) found.push_back(in_default_dir(host.files, root));
    }
  }
  return found;
}

// Visual Studio 2022's vcvars prefers the file that is named after its platform toolset, v143.
std::optional<Version> default_toolset(const Files& files, const VisualStudio& studio) {
  const Path dir = studio.root / "VC/Auxiliary/Build";
  Path file = dir / "Microsoft.VCToolsVersion.v143.default.txt";
  if (studio.version.major() != 17 || !exists(files, file)) file = dir / "Microsoft.VCToolsVersion.default.txt";
  const std::string text = read_or_empty(files, file);
  return Version::parse_start(text.substr(std::min(text.find_first_of("0123456789"), text.size())));
}

// The installer may list a component that has no files, so a toolset counts only if it has a cl.exe.
std::vector<Toolset> toolsets_of(const Files& files, const VisualStudio& studio) {
  std::vector<Toolset> toolsets;
  for (const Path& dir : glob(files, studio.root, "VC/Tools/MSVC/*")) {
    const auto version = Version::parse(dir.name());
    const Path cl = dir / "bin/Hostx64/x64/cl.exe";
    if (version && is_program(files, cl)) toolsets.push_back({*version, dir, cl});
  }
  std::ranges::sort(toolsets, std::greater(), &Toolset::version);
  const auto named = default_toolset(files, studio);
  Toolset* default_one = first_where(toolsets, [&](const Toolset& toolset) { return toolset.version == named; });
  if (!toolsets.empty()) (default_one == nullptr ? toolsets.front() : *default_one).is_default = true;
  return toolsets;
}

std::optional<Finding> problem_of(const VisualStudio& studio) {
  if (!studio.is_complete) {
    return Finding{
        Code::vs_install_incomplete, fmt::format("The install of {} was not finished.", studio.label()),
        studio.root.text(),
        fmt::format("Open the Visual Studio Installer and resume or repair it, with the component {}.", cpp_component)};
  }
  if (!studio.toolsets.empty() && !studio.vcvars64.empty()) return std::nullopt;
  return Finding{Code::vs_cpp_tools_missing, fmt::format("{} has no C++ tools for x64.", studio.label()),
                 fmt::format("{} has no {}", studio.root, studio.toolsets.empty() ? "cl.exe" : "vcvars64.bat"),
                 fmt::format("In the Visual Studio Installer, add the component {}.", cpp_component)};
}

}  // namespace

std::vector<VisualStudio> locate_visual_studios(const Host& host) {
  std::vector<VisualStudio> candidates = from_vswhere(host);
  append(candidates, from_state_files(host));
  append(candidates, from_dirs(host));

  std::vector<VisualStudio> studios;
  for (VisualStudio& candidate : candidates) {
    if (!candidate.root.is_absolute() || !is_directory(host.files, candidate.root) ||
        candidate.version.major() < oldest_major)
      continue;
    candidate.root = resolve(host.files, candidate.root);
    add_or_merge(studios, candidate, &VisualStudio::root);
  }
  std::ranges::sort(studios, [](const VisualStudio& a, const VisualStudio& b) {
    return std::tie(b.version, a.root) < std::tie(a.version, b.root);
  });
  return studios;
}

std::optional<int> year_of_visual_studio(int major) {
  constexpr std::array years{2017, 2019, 2022, 2026};
  const auto index = static_cast<std::size_t>(major - oldest_major);
  return index < years.size() ? std::optional(years.at(index)) : std::nullopt;
}

std::string VisualStudio::label() const {
  return std::string(trim(
      fmt::format("Visual Studio {} {}", year_of_visual_studio(version.major()).value_or(version.major()), edition)));
}

void read_instance(const Files& files, VisualStudio& studio) {
  const Path& root = studio.root;
  const Path bundled = root / "Common7/IDE/CommonExtensions/Microsoft/CMake";
  studio.vcvars64 = first_existing(files, root, {"VC/Auxiliary/Build/vcvars64.bat"});
  studio.toolsets = toolsets_of(files, studio);
  studio.cmake = first_existing(files, bundled, {"CMake/bin/cmake.exe"});
  studio.ninja = first_existing(files, bundled, {"Ninja/ninja.exe"});
  studio.clang_cl =
      first_existing(files, root, {"VC/Tools/Llvm/x64/bin/clang-cl.exe", "VC/Tools/Llvm/bin/clang-cl.exe"});
  studio.msbuild = first_existing(files, root, {"MSBuild/Current/Bin/MSBuild.exe", "MSBuild/15.0/Bin/MSBuild.exe"});

  const Path customizations =
      first_existing(files, root,
                     {fmt::format("MSBuild/Microsoft/VC/v{}0/BuildCustomizations", studio.version.major()),
                      "Common7/IDE/VC/VCTargets/BuildCustomizations"});
  for (const Path& file : customizations.empty() ? Paths() : glob(files, customizations, "CUDA *.props")) {
    const std::string name = file.name();
    if (const auto version = Version::parse_start(after(name, " ").value_or("")))
      add_once(studio.cuda_integrations, *version);
  }
  studio.problem = problem_of(studio);
}

std::vector<WindowsSdk> detect_windows_sdks(const Host& host) {
  Paths roots;
  for (const std::string hive : {"HKLM", "HKCU"}) {
    for (const char* view : {R"(\SOFTWARE\WOW6432Node)", R"(\SOFTWARE)"}) {
      const auto root = host.registry_text(hive + view + R"(\Microsoft\Windows Kits\Installed Roots)", "KitsRoot10");
      add_once(roots, Path(root.value_or(""), Syntax::windows));
    }
  }
  add_once(roots, Path(host.environment.get("ProgramFiles(x86)"), Syntax::windows) / "Windows Kits/10");

  std::vector<WindowsSdk> sdks;
  for (const Path& root : roots) {
    for (const Path& headers : root.is_absolute() ? glob(host.files, root, "Include/*") : Paths()) {
      // Some versions hold only the C runtime.
      const auto version = Version::parse(headers.name());
      if (version && exists(host.files, headers / "um/Windows.h") &&
          exists(host.files, root / "Lib" / headers.name() / "um/x64/kernel32.lib")) {
        sdks.push_back({*version, root});
      }
    }
  }
  std::ranges::stable_sort(sdks, std::greater(), &WindowsSdk::version);
  return sdks;
}

}  // namespace kitprobe
