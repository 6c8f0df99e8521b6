// What a project's own files say, short of running CMake on them.
#pragma once

#include "presets/catalog.h"

namespace kitprobe {

// The more demanding of cmake_minimum_required() and the presets' files.
CmakeNeeds cmake_needs_of(const Files& files, const PresetCatalog& catalog);

bool uses_conan(const Files& files, const Path& dir);

}  // namespace kitprobe
