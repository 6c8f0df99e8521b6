#pragma once

#include "probe/images/saved_report.h"

namespace kitprobe {

// How one set of machines differs from the commonest.
struct Difference {
  std::string part;
  std::string usual;
  std::string found;
};

struct MachineGroup {
  Strings reports;
  std::vector<Difference> differences;
};

// Groups the reports that mean the same. The commonest comes first, and the others say how they differ from it. A rate
// counts where it is more than `tolerance` percent from the median of the machines with that model of GPU.
std::vector<MachineGroup> compare(const std::vector<SavedReport>& reports, double tolerance);

}  // namespace kitprobe
