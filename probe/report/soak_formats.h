// A soak's part of the text and of the page.
#pragma once

#include "probe/proof/soak_record.h"
#include "probe/report/lines.h"

namespace kitprobe {

void add_soak(Lines& lines, const Soak& soak);

// One sentence on how long a GPU was soaked, its throttling and its memory errors.
std::string summary_of(const GpuSoak& gpu, const Soak& soak);

// HTML: each GPU's summary, and a chart for each rate and sensor, with a line for each GPU.
std::string soak_charts(const Soak& soak);

}  // namespace kitprobe
