#pragma once

#include <cstdint>
#include <optional>

#include "toolchains/backends/backend.h"

namespace kitprobe {

enum class PathRole : std::uint8_t { compiler, toolkit, project, build_dir };

// An error if `path` holds a character that CMake, or the compiler of `backend` where there is one, cannot handle.
std::optional<Finding> check_path_characters(const Path& path, PathRole role, const Backend* backend);

}  // namespace kitprobe
