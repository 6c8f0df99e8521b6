#include "probe/proof/gpu_health.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// A healthy GPU's copy reaches three quarters of its peak or more; the rest goes to refresh, turnaround and ECC.
constexpr double least_share_of_peak = 0.65;

}  // namespace

Findings judge_health(const GpuSurvey& survey) {
  Findings found;
  for (const Gpu& gpu : survey.visible()) {
    const GpuHealth& health = gpu.health;
    const int ordinal = gpu.ordinal.value_or(0);
    if (health.is_throttled) {
      found.push_back({Code::gpu_throttled,
                       fmt::format("GPU {} is slowed down by heat or by its power supply.", ordinal), gpu.uuid,
                       "See `nvidia-smi -q -d PERFORMANCE,TEMPERATURE`, and check its cooling and cables."});
    }
    if (health.uncorrected_errors > 0) {
      found.push_back({Code::ecc_errors,
                       fmt::format("GPU {} has had memory errors that could not be corrected.", ordinal),
                       fmt::format("{} since the driver was loaded, on {}", health.uncorrected_errors, gpu.uuid),
                       "Take it out of service, and see `nvidia-smi -q -d ECC,ROW_REMAPPER`."});
    }
    if (health.link_lanes > 0 && health.link_lanes < health.most_link_lanes) {
      found.push_back(
          {Code::pcie_degraded,
           fmt::format("GPU {} has {} PCIe lanes of {}.", ordinal, health.link_lanes, health.most_link_lanes), gpu.uuid,
           "Reseat the card and its riser, or use a wider slot."});
    }
  }
  return found;
}

Findings judge_bandwidth(const CheckResult& result, const GpuSurvey& survey) {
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
