// Finds the cause of a failed check.
#pragma once

#include "probe/proof/build_record.h"
#include "probe/proof/evidence.h"

namespace kitprobe {

// Where the checks ran, and what built them.
struct CheckSurroundings {
  const Host& host;
  const Environment& environment;
  const GpuSurvey& survey;
  const Kit* kit;  // null where it is not known
  const BuildRecord& build;
};

Finding cause_of(const CheckResult& result, const CheckSurroundings& surroundings);

// Adds to the fix of a build that failed for no known cause, if a path is the likely one.
Finding with_path_suspicion(Finding failure, const Toolkit* toolkit, const Path& build_dir);

// Warnings about a check that need not have failed.
Findings remarks_on(const CheckResult& result, const CheckSurroundings& surroundings);

Findings note_float_flags(const Strings& flags);

// A warning where a measured bandwidth is far below the peak that the check worked out for its GPU.
Findings check_bandwidth(const CheckResult& result, const GpuSurvey& survey);

}  // namespace kitprobe
