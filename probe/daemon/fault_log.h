// What the daemon remembers of failures: the faults that it has latched, and a history.
#pragma once

#include <map>

#include "probe/report/daemon_details.h"

namespace kitprobe {

struct LatchedGpu {
  KnownGpu gpu;
  Findings faults;  // one of each code. Empty once they are cleared, until the GPU has passed a proof
};

// The text of each file of the daemon's state, by its name.
using StateFiles = std::map<std::string, std::string>;

struct FaultLog {
  static constexpr std::size_t longest_history = 100;

  std::vector<LatchedGpu> latched;
  std::vector<HistoryEntry> history;
  std::uint64_t failures = 0;
  std::vector<KnownGpu> listed_gpus;  // as the driver last listed them. It cannot name one that it has lost

  bool has_fault(const std::string& uuid) const;
  bool has_any_fault() const;

  void record(const Finding& finding, WallTime now);
  // Also records the fault, unless the GPU has one of that code already.
  void latch(const KnownGpu& gpu, Finding fault, WallTime now);
  void clear(WallTime now);
};

// Each GPU has a file of its own, so that two daemons of one user never overwrite each other's faults.
StateFiles files_of(const FaultLog& log);
// A GPU whose file cannot be understood stays latched.
FaultLog fault_log_in(const StateFiles& files);

}  // namespace kitprobe
