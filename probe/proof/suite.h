// Running all the programs of a built suite, on the host and on each GPU.
#pragma once

#include "probe/proof/baseline.h"
#include "probe/proof/runner.h"
#include "probe/proof/selection.h"

namespace kitprobe {

struct Suite {
  const Host& host;
  const Paths& programs;
  const Environment& environment;
  const GpuSurvey& survey;
  std::string reason_to_skip_gpus;  // empty where kernels can be run
  const Selection& selection;
  Version cuda;
  const std::optional<Baseline>& baseline;
  bool is_whole = true;  // false where some programs failed to build

  Strings gpu_checks() const;
  CheckResults run() const;
};

}  // namespace kitprobe
