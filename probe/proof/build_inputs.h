// A seal vouches that a cached build is what building again would give: it lists all that the build read.
#pragma once

#include <optional>
#include <string>

#include "presets/resolve.h"
#include "probe/proof/build_record.h"
#include "probe/system/disk.h"

namespace kitprobe {

// The linker, and the assembler and archiver beside it, which no evidence names. Some may not exist.
Paths binary_tools(const Host& host, const Evidence& evidence);

// The toolchain files and modules that CMake read for the build in `folder`.
Paths cmake_inputs(const Files& files, const Path& folder);

// Does nothing if an input has changed since the build `started`, as it may then have read either version.
void seal_build(const Host& host, const Path& folder, const ResolvedPreset& preset, const Evidence& evidence,
                const std::string& fingerprint, WallTime started);

// The fingerprint that the build in `folder` was sealed with, if nothing that it read or made has changed since.
std::optional<std::string> intact_seal(const Host& host, const Path& folder);

}  // namespace kitprobe
