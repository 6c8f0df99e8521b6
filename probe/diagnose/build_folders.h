#pragma once

#include "probe/config/record.h"
#include "toolchains/model/inventory.h"

namespace kitprobe {

// Names each build folder under `folder`, sub-builds included, whose CMakeCache.txt holds another toolkit or compiler
// than its kit. That is the one of `kits` which configured it, and else the first.
Findings check_build_folders(const Host& host, const Inventory& inventory, const Path& folder,
                             const std::vector<Record>& kits);

}  // namespace kitprobe
