// AMD's toolkit, ROCm, its kernel driver, and the back end hip on its GPUs. backend.h and vendor.h describe the
// functions that fill in their interfaces.
#pragma once

#include "toolchains/backends/backend.h"

namespace kitprobe::amd {

const Vendor& vendor();
const Backend& backend();

// One of the bitcode libraries that clang builds into each kernel. It is among a toolkit's helpers.
inline const std::string math_library = "ocml.bc";
std::vector<Toolkit> find_toolkits(const Host& host, const ToolkitSearch& search);

GpuSurvey survey_gpus(const Host& host, const Environment& environment);
std::vector<GpuReading> read_sensors(const Host& host, const Environment& environment);
Finding explain_error(const Host& host, const Environment& environment, const GpuSurvey& survey, int error,
                      std::optional<int> gpu, const std::string& evidence);

Architectures default_architectures(const Toolkit& toolkit, const GpuSurvey& survey);
Architectures architecture_set(const Toolkit& toolkit, ArchitectureSet set, const GpuSurvey& survey);
Findings check_architectures(const Toolkit& toolkit, const Architectures& architectures, const GpuSurvey& survey);

}  // namespace kitprobe::amd
