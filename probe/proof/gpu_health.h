// What makes a GPU that gives right answers slower, or less to be trusted, than it should be.
#pragma once

#include "probe/proof/runner.h"

namespace kitprobe {

// From NVML. Ask for the survey right after the GPUs have worked, since an idle one is never throttled.
Findings check_health(const GpuSurvey& survey);

// Holds a measured bandwidth against the peak that the check worked out from the device's attributes.
Findings check_bandwidth(const CheckResult& result, const GpuSurvey& survey);

}  // namespace kitprobe
