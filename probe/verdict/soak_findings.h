#pragma once

#include "probe/proof/soak_record.h"

namespace kitprobe {

// What a soak shows beyond its check's own failures: that it fell short, and what the sensors saw. It is pure.
Findings findings_of(const Soak& soak);

}  // namespace kitprobe
