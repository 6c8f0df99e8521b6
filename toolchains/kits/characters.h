#pragma once

#include <optional>

#include "toolchains/findings/finding.h"
#include "toolchains/host/path.h"

namespace kitprobe {

// An error if `path` holds a character that nvcc or CMake cannot bear. `role` completes "The path of …".
std::optional<Finding> judge_characters(const Path& path, std::string_view role, bool reaches_nvcc);

}  // namespace kitprobe
