// What `--match-python` asks of a kit.

#pragma once

#include "toolchains/kits/pairing.h"

namespace kitprobe {

// Gives the kit the frameworks of the Python that is wanted, their own library wheels, and their standard and
// architectures, which a requirement may then override.
void follow_frameworks(const Pairing& pairing, Kit& kit);

// Gives the kit a finding for each way in which it does not fit its frameworks.
void enforce_frameworks(const Pairing& pairing, Kit& kit);

}  // namespace kitprobe
