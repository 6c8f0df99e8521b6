// What the name of a project's option says about it. A name only picks what to try: a trial then decides.
#pragma once

#include "toolchains/backends/backend.h"

namespace kitprobe {

// The words of a name in upper case, split at whatever is no letter or digit.
Strings words_of(std::string_view name);

// Whether a name says "use CUDA" and nothing more, as GGML_CUDA and WITH_GPU do and USE_CUDA_LTO does not.
bool names_gpu_switch(std::string_view name, const Backend& backend);

// Such as CUTLASS_NVCC_ARCHS or GPU_COMPUTE_VER.
bool names_architectures(std::string_view name, const Backend& backend);

// The spellings to try for such a variable, first the one that its default value or its help text has.
std::vector<ArchitectureSpelling> likely_spellings(std::string_view example, const Backend& backend);

}  // namespace kitprobe
