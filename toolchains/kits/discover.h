#pragma once

#include "toolchains/model/inventory.h"

namespace kitprobe {

// Finds all that is installed, by asking each detector and each back end.
Inventory discover(const Host& machine, const SearchOptions& options);

}  // namespace kitprobe
