#pragma once

#include "toolchains/platforms/places.h"

namespace kitprobe {

// The folders of programs that Windows has beside PATH's, whether or not they exist.
Places windows_program_folders(const Host& host);

}  // namespace kitprobe
