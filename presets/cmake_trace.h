#pragma once

#include <map>
#include <string>

#include "toolchains/host/files.h"

namespace kitprobe {

// Reads the output of `cmake --trace-format=json-v1`. For each of `names` that a command in `project_dir` gave a
// value, as a variable or a target's property, this gives the last such place, as FILE:LINE.
std::map<std::string, std::string> places_that_set(const Files& files, const Path& trace, const Path& project_dir,
                                                   const Strings& names);

}  // namespace kitprobe
