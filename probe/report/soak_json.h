#pragma once

#include "presets/json.h"
#include "probe/proof/soak_record.h"

namespace kitprobe {

// A kit's `soak`, as docs/report.schema.json describes it.
Json soak_json(const Soak& soak);

}  // namespace kitprobe
