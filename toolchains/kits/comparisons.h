// The checks of requirement_table.cpp that compare a requirement with a finished build, or with a machine's GPUs.
#pragma once

#include "toolchains/kits/requirement_table.h"

namespace kitprobe {

Findings check_built_toolkit(const Requirements& wanted, const BuiltWith& built);
Findings check_built_compiler(const Requirements& wanted, const BuiltWith& built);
Findings check_built_architectures(const Requirements& wanted, const BuiltWith& built);
Findings check_built_standard(const Requirements& wanted, const BuiltWith& built);
Findings check_built_libraries(const Requirements& wanted, const BuiltWith& built);
Findings check_built_generator(const Requirements& wanted, const BuiltWith& built);

Findings check_gpu_is_there(const Requirements& wanted, const GpuSurvey& survey);
Findings check_driver(const Requirements& wanted, const GpuSurvey& survey);
Findings check_gpu_count(const Requirements& wanted, const GpuSurvey& survey);
Findings check_gpu_name(const Requirements& wanted, const GpuSurvey& survey);
Findings check_gpu_memory(const Requirements& wanted, const GpuSurvey& survey);

}  // namespace kitprobe
