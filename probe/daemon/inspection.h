// The daemon's two jobs, a scan and a proof, and a snapshot of their results. Each job rereads the configuration.
#pragma once

#include <string>

#include "probe/pipeline/validate.h"
#include "probe/system/watcher.h"

namespace kitprobe {

struct Scan {
  Run run;  // every kit in it is untested or rejected
  CmakeNeeds needs;
  WatchedPaths watched_paths;

  // A digest of the configuration, the driver and the GPUs. A proof is valid only while it stays the same.
  std::string assumptions;
  // A digest of the scan's report. It changes with a new install, for example, which may make another kit the best.
  std::string outcome;
  bool gpu_is_in_use = false;

  bool leaves_a_kit() const { return first_error(run.evidence.findings) == nullptr; }
};

Scan scan_machine(const Context& context, const Invocation& invocation);

struct ProofRun {
  Run run;
  Decision decision;
  WallTime finished;
  Paths inputs;  // the files that the build read or ran
  std::string state_of_inputs;
  bool inputs_changed = false;  // an input changed during the proof
};

// What `kitprobe validate` would do.
ProofRun prove_machine(const Context& context, const Invocation& invocation);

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
