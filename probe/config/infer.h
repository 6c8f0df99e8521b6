// Works out a project's needs by reading its CMake files several times, with one option changed each time.
#pragma once

#include "probe/config/needs.h"

namespace kitprobe {

// `given` are the cache variables that the user or a parent preset sets. No need goes against them.
Needs infer_needs(const Host& host, const Path& dir, const Variables& given, const Backend& backend);

}  // namespace kitprobe
