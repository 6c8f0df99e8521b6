#include "probe/verdict/soak_findings.h"

#include "probe/config/duration.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

Findings sensor_findings(const GpuSoak& gpu) {
  Findings found;
  const auto add = [&](Code code, std::string_view what, const std::string& evidence) -> Finding& {
    return found.emplace_back(
        general_finding(code, evidence).saying(fmt::format("GPU {} {}.", gpu.check.gpu.value_or(0), what)));
  };
  if (const auto count = gpu.uncorrected_errors.total.value_or(0); count > 0)
    add(Code::ecc_errors, "had memory errors during the soak that could not be corrected",
        fmt::format("{} new", count));
  if (const auto count = gpu.corrected_errors.total.value_or(0); count > 0)
    add(Code::ecc_corrected, "corrected memory errors during the soak", fmt::format("{} new", count));
  if (gpu.throttled.held > 0) {
    add(Code::gpu_throttled, "was slowed down by heat or by its power supply during the soak",
        fmt::format("in {} of {} readings", gpu.throttled.held, gpu.throttled.readings));
  }
  if (gpu.is_shared)
    add(Code::gpu_busy, "had another job, so the soak's rates may be low", "").severity = Severity::warning;
  return found;
}

Findings shortfall_of(const Soak& soak) {
  const auto incomplete = [](const std::string& message, const std::string& evidence) {
    return Findings{general_finding(Code::soak_incomplete, evidence).saying(message)};
  };
  if (soak.gpus.empty()) return incomplete("The soak could not run.", soak.obstacle);
  Strings unfinished;
  for (const GpuSoak& gpu : soak.gpus) {
    const Check& check = gpu.check;
    if (soak.has_passed_on(gpu) || check.went_wrong()) continue;  // a failure has its own finding
    unfinished.push_back(fmt::format("{}: {} of {}; {}", check.label(), duration_text(check.seconds),
                                     duration_text(soak.duration.count()),
                                     check.message.empty() ? "it ended without doing all its work" : check.message));
  }
  if (soak.was_interrupted) return incomplete("The soak was interrupted.", join(unfinished, "\n"));
  return unfinished.empty() ? Findings() : incomplete("The soak did not run to its end.", join(unfinished, "\n"));
}

}  // namespace

Findings findings_of(const Soak& soak) {
  Findings found = shortfall_of(soak);
  for (const GpuSoak& gpu : soak.gpus) append(found, sensor_findings(gpu));
  return found;
}

}  // namespace kitprobe
