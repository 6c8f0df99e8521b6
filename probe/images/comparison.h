// Compares saved reports by what they say about a machine.
#pragma once

#include "probe/images/saved_report.h"

namespace kitprobe {

// How one set of machines differs from the most common.
struct Difference {
  std::string part;
  std::string usual;
  std::string found;
};

// A GPU that sets its machine apart.
struct OddGpu {
  std::string report;
  std::string host_name;
  GpuIdentity identity;
  Strings reasons;  // such as "copy failed"

  // Such as "GPU 5 of node7 (7.json, GPU-5f0c…, 0000:3b:00.0)".
  std::string label() const;
};

struct MachineGroup {
  Strings reports;
  std::vector<Difference> differences;  // empty only for the usual machines
  std::vector<OddGpu> gpus;
  bool is_broken = false;  // its files are not reports of machines
};

// Groups equivalent reports. The largest group comes first, and the others list how they differ from it. Broken files
// come last, however many they are. A rate differs if it is more than `tolerance` percent from the median of the
// machines with the same GPU model.
std::vector<MachineGroup> compare(std::vector<SavedReport> reports, double tolerance);

}  // namespace kitprobe
