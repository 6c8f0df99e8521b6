#pragma once

#include <memory>

#include "toolchains/host/host.h"

namespace kitprobe {

// An unpacked container image or a mounted volume, as a host that has files but runs nothing. Paths are as the image
// sees them, and no link leads out of it. Its environment is that of a fresh install, not the caller's.
std::shared_ptr<const Host> open_image(const Host& real, const Path& root);

}  // namespace kitprobe
