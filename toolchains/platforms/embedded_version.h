#pragma once

#include "toolchains/base/version.h"
#include "toolchains/host/files.h"

namespace kitprobe {

// For a program that cannot be run: the newest X.Y.Z among its texts that starts with `known`, or else `known`.
Version version_in_program(const Files& files, const Path& program, const Version& known);

}  // namespace kitprobe
