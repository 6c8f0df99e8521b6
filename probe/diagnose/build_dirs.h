#pragma once

#include "probe/config/record.h"
#include "toolchains/model/inventory.h"

namespace kitprobe {

// Reports each build directory under `dir`, sub-builds included, whose CMakeCache.txt has a different toolkit or
// compiler from its kit. Its kit is the one of `kits` that configured it, or else the first.
Findings check_build_dirs(const Host& host, const Inventory& inventory, const Path& dir,
                          const std::vector<SetupRecord>& kits);

}  // namespace kitprobe
