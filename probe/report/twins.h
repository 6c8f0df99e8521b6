// Tells two installs of one version apart.
#pragma once

#include "toolchains/model/inventory.h"

namespace kitprobe {

// Such as " in /opt/cuda", to follow the install's version. Empty unless another install has that version too.
std::string place_of_twin(const Inventory& inventory, const Toolkit& toolkit);
std::string place_of_twin(const Inventory& inventory, const Compiler& compiler);

}  // namespace kitprobe
