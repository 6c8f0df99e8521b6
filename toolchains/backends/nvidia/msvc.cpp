#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/model/advice.h"

namespace kitprobe::nvidia {
namespace {

std::string toolset_of(int msc_ver) {
  return fmt::format("14.{}", msc_ver % 100);
}

// With the fix for a machine that has no toolset which would do.
Findings objections(const Toolkit& toolkit, const Compiler& compiler) {
  const MsvcFacts* msvc = compiler.msvc();
  if (msvc == nullptr) return {};
  const std::string refusal =
      fmt::format("{}/crt/host_config.h refuses _MSC_VER {}", toolkit.include_dir, msvc->msc_ver());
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

}  // namespace

// The toolkit limits MSVC, and MSVC's library limits the toolkit. The fix names an installed toolset that passes both,
// and never the switches that override these limits, which promise nothing.
Findings check_msvc(const Inventory& inventory, const Toolkit& toolkit, const Compiler& compiler) {
  Findings found = objections(toolkit, compiler);
  const Compiler* fitting = first_where(
      inventory.compilers, [&](const Compiler& other) { return other.usable() && objections(toolkit, other).empty(); });
  if (fitting == nullptr || !fitting->facts) return found;
  for (Finding& finding : found) finding.fix = advise_compiler(inventory, *fitting, &toolkit);
  return found;
}

}  // namespace kitprobe::nvidia
