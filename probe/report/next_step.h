// The command line that setup suggests next, in the user's own shell.
#pragma once

#include "toolchains/model/kit.h"

namespace kitprobe {

// Builds the project in `dir` with the kit.
std::string next_step(const Host& host, const Path& dir, const Kit& kit);

}  // namespace kitprobe
