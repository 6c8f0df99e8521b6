// From what went wrong in a proof to its cause.
#pragma once

#include "probe/proof/build_record.h"
#include "probe/proof/runner.h"
#include "toolchains/kits/requirements.h"

namespace kitprobe {

// What keeps a kit from being proved on this machine's GPUs, or from meeting the requirements on them.
Findings check_machine(const GpuSurvey& survey, const Requirements& wanted, bool has_toolkit);

// Whether another kit would meet the same fault.
bool is_beyond_any_kit(const Finding& finding);

// The circumstances in which checks ran.
struct Circumstances {
  const Host& host;
  const Environment& environment;
  const GpuSurvey& survey;
  const std::optional<Kit>& kit;
  const Evidence& evidence;
};

// Empty where kernels can be run.
std::string reason_to_skip_gpus(const Requirements& wanted, const GpuSurvey& survey);

// Adds the checks to the report, with one finding for each root cause.
void record_results(const CheckResults& results, const Circumstances& circumstances, KitReport& report);

// The cause of a check that went wrong.
Finding cause_of(const CheckResult& result, const Circumstances& circumstances);

}  // namespace kitprobe
