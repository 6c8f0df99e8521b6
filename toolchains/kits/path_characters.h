#pragma once

#include <cstdint>
#include <optional>

#include "toolchains/base/finding.h"
#include "toolchains/base/path.h"

namespace kitprobe {

enum class PathRole : std::uint8_t { compiler, toolkit, project, build_folder };

// An error if `path` holds a character that nvcc or CMake cannot bear.
std::optional<Finding> judge_characters(const Path& path, PathRole role, bool reaches_nvcc);

}  // namespace kitprobe
