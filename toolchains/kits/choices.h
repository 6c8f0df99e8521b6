// Choosing the rest of a kit for its toolkit and compiler. What cannot be had becomes a finding of the kit.
#pragma once

#include "toolchains/kits/requirements.h"
#include "toolchains/model/kit.h"

namespace kitprobe {

// The most favoured CMake that is new enough for the kit's architectures and standard, and for the project.
void choose_cmake(const Host& host, const Inventory& inventory, const Requirements& wanted, const CmakeNeeds& project,
                  Kit& kit);

// Ninja where there is one, and else Make, or the generator of the compiler's Visual Studio.
void choose_generator(const Inventory& inventory, const Requirements& wanted, Kit& kit);

// For each library, the toolkit's own copy where there is one, and else the most favoured that fits the toolkit.
void choose_libraries(const Inventory& inventory, const Requirements& wanted, Kit& kit);

}  // namespace kitprobe
