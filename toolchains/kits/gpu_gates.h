#pragma once

#include "toolchains/model/kit.h"

namespace kitprobe {

// For each GPU, the nearest architecture that the toolkit has. With no GPU, one for each generation since Turing.
Architectures default_architectures(const Toolkit& toolkit, const GpuSurvey& survey);

// The architectures that the toolkit cannot build.
Findings judge_architectures(const Toolkit& toolkit, const Architectures& architectures);

// Whether what the toolkit builds for these architectures can run under this driver, on each visible GPU.
Findings judge_against_gpus(const Toolkit& toolkit, const Architectures& architectures, const GpuSurvey& survey);

}  // namespace kitprobe
