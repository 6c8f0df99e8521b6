// docs/kitprobe.schema.json, which cmake/embed.cmake puts into the program.
#pragma once

#include <span>

#include "probe/system/embedded_file.h"

namespace kitprobe {

std::span<const EmbeddedFile> schema_files();

}  // namespace kitprobe
