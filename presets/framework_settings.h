// What a build needs to make an extension that the kit's PyTorch or PaddlePaddle loads.

#pragma once

#include "toolchains/kits/settings.h"

namespace kitprobe {

// CMake variables: the Python, Torch_DIR, and PADDLE_INCLUDE_DIRS and PADDLE_LIBRARIES, as Paddle has no CMake package.
Settings framework_variables(const Kit& kit);

// Macros that every source must have, as NAME or NAME=VALUE, and the folders of the headers that those bring in.
Strings framework_definitions(const Kit& kit);
Paths framework_include_folders(const Kit& kit);

}  // namespace kitprobe
