// The daemon's two jobs, each of which reads the configuration anew: a scan, and a proof.
#pragma once

#include <optional>
#include <string>

#include "probe/pipeline/validate.h"
#include "probe/system/watcher.h"

namespace kitprobe {

struct Scan {
  Run run;  // every kit in it is untested or rejected
  CmakeNeeds needs;
  WatchedPaths watched_paths;

  // A proof holds only under the premises that it was made with: the configuration, the driver and the GPUs.
  std::string assumptions;
  // Changes with anything in the report, such as a new install, which may make another kit the best.
  std::string outcome;
  bool gpu_is_in_use = false;

  bool leaves_a_kit() const { return first_error(run.evidence.findings) == nullptr; }
};

Scan scan_machine(const Context& context, const Invocation& invocation);

struct ProofRun {
  Run run;
  Decision decision;
  WallTime finished;
  Paths inputs;  // the files that the kit was made of
  std::string state_of_inputs;
  bool inputs_changed = false;  // one of them changed while it ran
};

// What `kitprobe validate` would do.
ProofRun prove_machine(const Context& context, const Invocation& invocation);

}  // namespace kitprobe
