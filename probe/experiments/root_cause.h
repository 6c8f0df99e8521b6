// Experiments that find why a step failed: first on the environment, then on the tools' files.
// They run only after a failure, so a damaged install that still passes is never examined. On Windows, only CMake's
// steps and the checks are run again, and only unit tests cover that.
#pragma once

#include <optional>
#include <vector>

#include "probe/experiments/step.h"
#include "probe/experiments/time_budget.h"
#include "toolchains/compilers/called_files.h"

namespace kitprobe {

struct FailedWork {
  // Ways to make it fail again, the cheapest first.
  std::vector<Step> steps;
  std::function<CalledFiles(const Host&)> called_files;
  Path own_dir;  // holds all that the steps write
  Path scratch;  // in that; it is made for the search, and removed after it
  Finding symptom;
};

// All the searches of a run together get half of the host's deadline.
// The finding has the symptom's severity and exit status, so it cannot change a decision. Nothing is cached.
std::optional<Finding> find_root_cause(const Host& host, TimeBudget& budget,
                                       const std::function<void(const std::string&)>& progress, const FailedWork& work);

}  // namespace kitprobe
