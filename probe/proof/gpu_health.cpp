#include "probe/proof/gpu_health.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// A healthy GPU's copy reaches three quarters of its peak or more; the rest goes to refresh, turnaround and ECC.
constexpr double least_share_of_peak = 0.65;

}  // namespace

Findings check_health(const GpuSurvey& survey) {
  Findings found;
  for (const Gpu& gpu : survey.visible()) append(found, gpu.health);
  return found;
}

Findings check_bandwidth(const CheckResult& result, const GpuSurvey& survey) {
  const Check& check = result.check;
  const auto stated = result.observed.find("peak-bandwidth");
  const int peak = stated == result.observed.end() ? 0 : parse_int(stated->second).value_or(0);
  if (!check.rate || *check.rate >= least_share_of_peak * peak) return {};
  const Gpu* gpu = first_where(survey.gpus, [&](const Gpu& one) { return one.ordinal == check.gpu; });
  const bool is_shared = gpu != nullptr && gpu->is_in_use;
  return {{Code::bandwidth_low,
           fmt::format("GPU {} {} reaches {:.0f}% of its memory's peak bandwidth.", check.gpu.value_or(0),
                       is_shared ? "is busy with a job, and" : "only", 100 * *check.rate / peak),
           fmt::format("{:.0f} GB/s, and its clock and bus allow {}", *check.rate, peak),
           is_shared ? "Measure again when it is idle." : "See `nvidia-smi -q -d CLOCK,PERFORMANCE`."}};
}

}  // namespace kitprobe
