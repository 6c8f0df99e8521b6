#pragma once

#include "probe/images/saved_report.h"
#include "probe/report/report.h"

namespace kitprobe {

// Groups the reports that mean the same. The commonest comes first, and the others say how they differ from it. A rate
// counts where it is more than `tolerance` percent from the median of the machines with that model of GPU.
std::vector<MachineGroup> compare(const std::vector<SavedReport>& reports, double tolerance);

}  // namespace kitprobe
