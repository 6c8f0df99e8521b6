// Choosing the rest of a kit for its toolkit and compiler. What cannot be had becomes a finding of the kit.
#pragma once

#include "toolchains/kits/pairing.h"

namespace kitprobe {

// The most favoured CMake that is new enough for the kit's architectures and standard, and for the project.
void choose_cmake(const Pairing& pairing, Kit& kit);

// Ninja where there is one, and else Make, or the generator of the compiler's Visual Studio.
void choose_generator(const Pairing& pairing, Kit& kit);

// For each library, the toolkit's own copy where there is one, and else the most favoured that fits the toolkit.
void choose_libraries(const Pairing& pairing, Kit& kit);

// Gives the kit the frameworks of the Python that is wanted, their own library wheels, and their standard and
// architectures, which a requirement may then override.
void follow_frameworks(const Pairing& pairing, Kit& kit);

// Gives the kit a finding for each way in which it does not fit its frameworks.
void enforce_frameworks(const Pairing& pairing, Kit& kit);

}  // namespace kitprobe
