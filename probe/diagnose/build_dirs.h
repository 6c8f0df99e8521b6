#pragma once

#include "probe/config/record.h"
#include "toolchains/model/inventory.h"

namespace kitprobe {

// Names each build directory under `dir`, sub-builds included, whose CMakeCache.txt holds another toolkit or compiler
// than its kit. That is the one of `kits` which configured it, and else the first.
Findings check_build_dirs(const Host& host, const Inventory& inventory, const Path& dir,
                          const std::vector<SetupRecord>& kits);

}  // namespace kitprobe
