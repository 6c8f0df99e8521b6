#pragma once

#include <optional>

#include "probe/proof/build_record.h"
#include "toolchains/kits/pairing.h"

namespace kitprobe {

// The kit that a hand-written preset turned out to have, with the requirements that it misses as its findings.
// Nothing where CMake settled on no compiler, or on a toolkit or compiler of a kind that kitprobe does not know.
std::optional<Kit> kit_shown_by(const BuildRecord& record, const Pairing& pairing, const Environment& of_build,
                                const Paths& search_dirs);

}  // namespace kitprobe
