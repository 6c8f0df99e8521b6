// CMake keeps a compiler that it once found, so a build folder that another kit configured must be made to forget.
#pragma once

#include <string>

#include "toolchains/base/finding.h"
#include "toolchains/host/files.h"

namespace kitprobe {

// Stops the command if building there would write among the sources, or over another project's build.
void require_usable_build_folder(const Files& files, const Path& project_folder, const Path& build_folder);

// Whether its cache was made with another mark than `mark`, or with none.
bool is_stale(const Files& files, const Path& build_folder, const std::string& mark);

// Makes the folder and its sub-builds configure anew. Each old cache is kept, as CMakeCache.txt.old.
Finding forget_configuration(const Files& files, const Path& project_folder, const Path& build_folder);

// A value in the text of a CMakeCache.txt.
std::optional<std::string> cache_entry_in(std::string_view cache, std::string_view name);

}  // namespace kitprobe
