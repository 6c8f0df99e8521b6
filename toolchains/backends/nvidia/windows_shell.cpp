#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe::nvidia {

Findings check_windows_shell(const Host& host, const Inventory& inventory, const Toolkit& toolkit) {
  const Paths path = host.environment.paths("PATH");
  const auto cl = find_program(host.files, path, "cl");
  Findings found;

  if (const auto gcc = find_program(host.files, path, "g++"); gcc && !cl && host.environment.get("CXX").empty()) {
    found.push_back({Code::mingw_host_compiler,
                     "In this shell, CMake with Ninja takes MinGW, which nvcc does not work with.", gcc->text(),
                     "Use `kitprobe exec`, or a preset from `kitprobe setup`.", Severity::note});
  }
  const auto is_its_dir = [&](const Path& dir) { return same_file(host.files, dir, toolkit.dll_dir); };
  if (!toolkit.dll_dir.empty() && std::ranges::none_of(path, is_its_dir)) {
    found.push_back({Code::cuda_dll_not_on_path, fmt::format("Programs will not find the DLLs of {}.", toolkit.label()),
                     "PATH lacks their folder", fmt::format("Put {} on PATH.", toolkit.dll_dir.native_text()),
                     Severity::warning});
  }
  const Version release = toolkit.version().first(2);
  const std::string variable = fmt::format("CUDA_PATH_V{}_{}", release.major(), release.minor());
  const bool is_integrated = std::ranges::any_of(
      inventory.visual_studios, [&](const VisualStudio& one) { return has(one.cuda_integrations, release); });
  if (is_integrated && !is_directory(host.files, Path(host.environment.get(variable), Syntax::windows))) {
    found.push_back({Code::cuda_path_variable_missing,
                     fmt::format("MSBuild finds {} through {}, which names no folder here.", toolkit.label(), variable),
                     "", fmt::format("Open a new shell, or set it to {}.", toolkit.root.native_text()),
                     Severity::warning});
  } else if (!is_integrated && std::ranges::any_of(inventory.compilers, &Compiler::usable)) {
    found.push_back({Code::vs_integration_missing,
                     fmt::format("No Visual Studio has MSBuild's files for {}, which CMake's default generator needs.",
                                 toolkit.label()),
                     "", "Use a preset from `kitprobe setup`, or `-G Ninja`.", Severity::note});
  }
  return found;
}

}  // namespace kitprobe::nvidia
