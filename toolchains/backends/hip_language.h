// CMake's HIP language, which is the same on every vendor's GPUs.
#pragma once

#include "toolchains/backends/backend.h"

namespace kitprobe {

// Gives a back end the name, the language and the CMake model of HIP. `platform` is a value of CMAKE_HIP_PLATFORM.
// The model's architectures stay the back end's.
Backend as_hip(Backend backend, const std::string& platform);

// What selects a HIP install, its platform and its compiler.
ToolkitSettings hip_settings(const Toolkit& hip, const std::string& platform, const Path& compiler);

}  // namespace kitprobe
