// Running all the programs of a built suite, on the host and on each GPU.
#pragma once

#include "probe/config/config.h"
#include "probe/proof/baseline.h"
#include "probe/proof/causes.h"
#include "probe/proof/selection.h"

namespace kitprobe {

struct Suite {
  CheckSurroundings surroundings;
  Paths programs;
  GpuMode gpu_mode;
  Level level;
  Selection selection;
  Version toolkit_version;
  const std::optional<Baseline>& baseline;
  bool is_whole = true;  // false where some programs failed to build

  Strings gpu_checks() const;
  // Adds each check's result, with its cause, to the host's part of `evidence` or to its GPU's.
  void run(ProofEvidence& evidence) const;
};

}  // namespace kitprobe
