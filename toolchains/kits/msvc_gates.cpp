#include "toolchains/kits/msvc_gates.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/model/advice.h"

namespace kitprobe {
namespace {

std::string toolset_of(int msc_ver) {
  return fmt::format("14.{}", msc_ver % 100);
}

// With the fix for a machine that has no toolset which would do.
Findings objections(const Toolkit& toolkit, const Compiler& compiler) {
  const MsvcFacts* msvc = compiler.msvc();
  if (msvc == nullptr) return {};
  const std::string refusal =
      fmt::format("{}/crt/host_config.h refuses _MSC_VER {}", toolkit.include_folder, msvc->msc_ver());
  Findings found;
  if (const auto newest = toolkit.limits.newest_msc; newest && msvc->msc_ver() > *newest) {
    found.push_back({Code::msvc_too_new,
                     fmt::format("{} accepts MSVC {} at most.", toolkit.label(), toolset_of(*newest)), refusal,
                     "Add an older MSVC toolset in the Visual Studio Installer, or install a newer toolkit."});
  }
  if (const auto oldest = toolkit.limits.oldest_msc; oldest && msvc->msc_ver() < *oldest) {
    found.push_back({Code::host_compiler_too_old,
                     fmt::format("{} needs MSVC {} or later.", toolkit.label(), toolset_of(*oldest)), refusal,
                     "Install a newer Visual Studio, or an older toolkit."});
  }
  if (toolkit.version().first(2) < msvc->least_cuda) {
    found.push_back({Code::msvc_stl_needs_newer_cuda,
                     fmt::format("The library of {} needs CUDA {} or later.", compiler.label(), msvc->least_cuda),
                     fmt::format("its yvals_core.h refuses {} with STL1002", toolkit.label()),
                     "Install a newer toolkit, or add an older MSVC toolset in the Visual Studio Installer."});
  }
  return found;
}

// 14.4x is still v143, and 14.5x is v145.
int platform_toolset(const Version& toolset) {
  const int decade = toolset.minor() / 10;
  return 140 + (decade == 4 ? 3 : decade);
}

}  // namespace

Findings judge_msvc(const Inventory& inventory, const Toolkit& toolkit, const Compiler& compiler) {
  Findings found = objections(toolkit, compiler);
  const Compiler* fitting = first_where(
      inventory.compilers, [&](const Compiler& other) { return other.usable() && objections(toolkit, other).empty(); });
  if (fitting == nullptr || !fitting->facts) return found;
  for (Finding& finding : found) finding.fix = advise_compiler(inventory, *fitting, &toolkit);
  return found;
}

std::optional<std::string> generator_toolset(const Kit& kit) {
  const MsvcFacts* msvc = kit.compiler.msvc();
  if (msvc == nullptr || !kit.compiler.facts) return std::nullopt;
  const Version& version = kit.compiler.facts->version;
  std::string toolset = fmt::format("v{},version={},host=x64", platform_toolset(version), version.first(2));
  if (!kit.toolkit) return toolset;
  if (kit.toolkit->has_msbuild_files) return fmt::format("{},cuda={}", toolset, kit.toolkit->root);
  const Version release = kit.toolkit->version().first(2);
  return has(msvc->studio.cuda_integrations, release) ? std::optional(fmt::format("{},cuda={}", toolset, release))
                                                      : std::nullopt;
}

}  // namespace kitprobe
