// The files of probe/install/scripts, which cmake/embed.cmake puts into the program.
#pragma once

#include <span>

#include "probe/system/embedded_file.h"

namespace kitprobe {

std::span<const EmbeddedFile> script_files();

}  // namespace kitprobe
