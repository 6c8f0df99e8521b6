// Running one program's checks on every GPU, each when its schedule says.
#pragma once

#include "probe/proof/runner.h"

namespace kitprobe {

// The results for each visible GPU. No other process of the suite may use a GPU meanwhile.
CheckResults run_as_scheduled(const SuiteProgram& program, const std::vector<ListedCheck>& checks,
                              const GpuSurvey& survey);

}  // namespace kitprobe
