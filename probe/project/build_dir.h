// CMake caches the compiler that it found, so a build directory that another kit configured must be reset.
#pragma once

#include <string>

#include "toolchains/base/finding.h"
#include "toolchains/host/files.h"

namespace kitprobe {

// Stops the command if building there would write among the sources, or over another project's build.
void require_usable_build_dir(const Files& files, const Path& project_dir, const Path& build_dir);

// Whether the directory was moved, or its CMake cache lacks `mark`, which identifies the kit.
bool is_stale(const Files& files, const Path& build_dir, const std::string& mark);

// Makes the directory and its sub-builds configure anew. Each old cache is kept, as CMakeCache.txt.old.
Finding forget_configuration(const Files& files, const Path& project_dir, const Path& build_dir);

// A value in the text of a CMakeCache.txt.
std::optional<std::string> cache_entry_in(std::string_view cache, std::string_view name);

}  // namespace kitprobe
