#include <algorithm>
#include <array>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/compilers/msvc/visual_studio.h"

namespace kitprobe {
namespace {

constexpr std::string_view cpp_component = "Microsoft.VisualStudio.Component.VC.Tools.x86.x64";

Path first_of(const Files& files, const Path& root, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (exists(files, root / name)) return root / name;
  }
  return {};
}

// The vcvars of 2022 prefers the file that is named for its own platform toolset.
std::optional<Version> default_toolset(const Files& files, const VisualStudio& studio) {
  const Path dir = studio.root / "VC/Auxiliary/Build";
  Path file = dir / "Microsoft.VCToolsVersion.v143.default.txt";
  if (studio.version.major() != 17 || !exists(files, file)) file = dir / "Microsoft.VCToolsVersion.default.txt";
  const std::string text = read_text(files, file).value_or("");
  return Version::parse_start(text.substr(std::min(text.find_first_of("0123456789"), text.size())));
}

// A component that the installer lists may have no files. Only a cl.exe counts.
std::vector<Toolset> toolsets_of(const Files& files, const VisualStudio& studio) {
  std::vector<Toolset> toolsets;
  for (const Path& dir : glob(files, studio.root, "VC/Tools/MSVC/*")) {
    const auto version = Version::parse(dir.name());
    const Path cl = dir / "bin/Hostx64/x64/cl.exe";
    if (version && is_program(files, cl)) toolsets.push_back({*version, dir, cl});
  }
  std::ranges::sort(toolsets, std::greater(), &Toolset::version);
  const auto named = default_toolset(files, studio);
  Toolset* usual = first_where(toolsets, [&](const Toolset& toolset) { return toolset.version == named; });
  if (!toolsets.empty()) (usual == nullptr ? toolsets.front() : *usual).is_default = true;
  return toolsets;
}

std::optional<Finding> problem_of(const VisualStudio& studio) {
  const bool can_compile = !studio.toolsets.empty() && !studio.vcvars64.empty();
  if (!studio.is_complete) {
    return Finding{
        Code::vs_install_incomplete, fmt::format("The install of {} was not finished.", studio.label()),
        studio.root.text(),
        fmt::format("Open the Visual Studio Installer and resume or repair it, with the component {}.", cpp_component)};
  }
  if (can_compile) return std::nullopt;
  return Finding{Code::vs_cpp_tools_missing, fmt::format("{} has no C++ tools for x64.", studio.label()),
                 fmt::format("{} has no {}", studio.root, studio.toolsets.empty() ? "cl.exe" : "vcvars64.bat"),
                 fmt::format("In the Visual Studio Installer, add the component {}.", cpp_component)};
}

}  // namespace

std::optional<int> year_of_visual_studio(int major) {
  constexpr std::array years{2017, 2019, 2022, 2026};
  const auto index = static_cast<std::size_t>(major - 15);
  return index < years.size() ? std::optional(years.at(index)) : std::nullopt;
}

std::string VisualStudio::label() const {
  return std::string(trim(
      fmt::format("Visual Studio {} {}", year_of_visual_studio(version.major()).value_or(version.major()), edition)));
}

void read_instance(const Files& files, VisualStudio& studio) {
  const Path& root = studio.root;
  const Path bundled = root / "Common7/IDE/CommonExtensions/Microsoft/CMake";
  studio.vcvars64 = first_of(files, root, {"VC/Auxiliary/Build/vcvars64.bat"});
  studio.toolsets = toolsets_of(files, studio);
  studio.cmake = first_of(files, bundled, {"CMake/bin/cmake.exe"});
  studio.ninja = first_of(files, bundled, {"Ninja/ninja.exe"});
  studio.clang_cl = first_of(files, root, {"VC/Tools/Llvm/x64/bin/clang-cl.exe", "VC/Tools/Llvm/bin/clang-cl.exe"});
  studio.msbuild = first_of(files, root, {"MSBuild/Current/Bin/MSBuild.exe", "MSBuild/15.0/Bin/MSBuild.exe"});

  const Path customizations =
      first_of(files, root,
               {fmt::format("MSBuild/Microsoft/VC/v{}0/BuildCustomizations", studio.version.major()),
                "Common7/IDE/VC/VCTargets/BuildCustomizations"});
  for (const Path& file : customizations.empty() ? Paths() : glob(files, customizations, "CUDA *.props")) {
    const std::string name = file.name();
    if (const auto version = Version::parse_start(after(name, " ").value_or("")))
      add_once(studio.cuda_integrations, *version);
  }
  studio.problem = problem_of(studio);
}

}  // namespace kitprobe
