// What a build without a preset needs beyond the preset's environment: Make, pip, or a plain `cmake -B`.
#pragma once

#include "probe/cache/cache.h"
#include "probe/project/exports.h"
#include "probe/project/project.h"

namespace kitprobe {

// The nearest directory, from here upward, that was set up or has a kitprobe.json. Otherwise the working directory.
Path enclosing_project(const Host& host);

struct DirectBuild {
  Exports exports;
  Findings findings;
};

// With `is_written`, the kit is that of the project's preset `kitprobe`. Files that the variables name are kept where
// trimming the cache cannot delete them, since a build directory goes on referring to them.
DirectBuild direct_build_of(const Host& host, const Cache& cache, const Project& project, const Kit& kit,
                            bool is_written);

}  // namespace kitprobe
