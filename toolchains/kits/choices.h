// Completing a kit whose toolkit and compiler are chosen. Anything unavailable is added to the kit's findings.
#pragma once

#include "toolchains/kits/pairing.h"

namespace kitprobe {

// Chooses the highest-priority CMake that is new enough for the kit's architectures and standard, and the project.
void choose_cmake(const Pairing& pairing, Kit& kit);

// Chooses Ninja if it is installed, and otherwise Make or the compiler's Visual Studio generator.
void choose_generator(const Pairing& pairing, Kit& kit);

// For each library, prefers the toolkit's own copy, and then the highest-priority copy that suits the toolkit.
void choose_libraries(const Pairing& pairing, Kit& kit);

// For `--match-python`: gives the kit that Python's frameworks and their library wheels, and defaults its standard and
// architectures to theirs.
void follow_frameworks(const Pairing& pairing, Kit& kit);

// Adds a finding for each incompatibility between the kit and its frameworks.
void enforce_frameworks(const Pairing& pairing, Kit& kit);

}  // namespace kitprobe
