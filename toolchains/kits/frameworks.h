// What `--match-python` asks of a kit.

#pragma once

#include "toolchains/kits/requirements.h"
#include "toolchains/model/inventory.h"
#include "toolchains/model/kit.h"

namespace kitprobe {

// Those of the Python that is wanted, each with oneDNN's headers where the machine has them.
std::vector<Framework> frameworks_wanted(const Host& host, const Inventory& inventory, const Requirements& wanted);

// The requirements, with the frameworks' own standard and architectures where they are silent.
Requirements following(const std::vector<Framework>& frameworks, const Inventory& inventory, const Toolkit* toolkit,
                       const Requirements& wanted);

// Gives the kit the frameworks' own library wheels, and a finding for each way in which it does not fit them.
void fit_to_frameworks(const Host& host, const Inventory& inventory, Kit& kit);

}  // namespace kitprobe
