#pragma once

#include <memory>
#include <string>

#include "probe/config/config.h"
#include "probe/report/report.h"

namespace kitprobe {

// All that the daemon knows at one moment. It never changes, so any thread may read it.
struct Snapshot {
  Report report;  // with its `daemon` part
  std::string json;
  Config config;
  CmakeNeeds needs;

  const DaemonState& state() const;
};

using SnapshotPointer = std::shared_ptr<const Snapshot>;

inline const DaemonState& Snapshot::state() const {
  static const DaemonState starting;
  return report.daemon ? *report.daemon : starting;
}

}  // namespace kitprobe
