#pragma once

#include "toolchains/base/finding.h"
#include "toolchains/host/host.h"

namespace kitprobe {

// Whether git would share this file, which holds this machine's paths. Nothing outside a repository, or without git.
Findings check_against_git(const Host& host, const Path& file);

}  // namespace kitprobe
