#pragma once

#include <optional>

#include "presets/record.h"
#include "toolchains/kits/pairing.h"

namespace kitprobe {

// The kit of an earlier setup, made again from what is installed now and judged by today's requirements. Its id
// tells whether it is still the same. Nothing where its toolkit or compiler is gone.
std::optional<Kit> recorded_kit(const Pairing& pairing, const Record& record, bool keeps_choices);

}  // namespace kitprobe
