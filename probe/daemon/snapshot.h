#pragma once

#include "probe/pipeline/run.h"

namespace kitprobe {

// All that the daemon knows at one moment. It never changes, so any thread may read it.
struct Snapshot {
  Snapshot(Run current, CmakeNeeds of_project);

  Run run;  // its details are DaemonDetails
  CmakeNeeds needs;
  Report report;
  std::string json;

  const DaemonDetails& state() const { return std::get<DaemonDetails>(run.details); }
};
using SnapshotPointer = std::shared_ptr<const Snapshot>;

}  // namespace kitprobe
