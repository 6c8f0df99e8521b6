// Running the suite's programs, and reading their JSON lines. kernels/harness/main.cpp is the other end.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/config/config.h"
#include "probe/report/report.h"

namespace kitprobe {

struct CheckResult {
  Check check;
  int cuda_error = 0;
  int exit_status = 0;
  std::string output;  // what a process that died wrote to stderr
  Variables observed;
  bool is_too_slow = false;
};

using CheckResults = std::vector<CheckResult>;

struct SuiteProgram {
  const Host& host;
  Path file;
  Environment environment;

  struct Listing {
    Strings host_checks;
    Strings gpu_checks;
    std::optional<CheckResult> failure;  // where the program cannot even start
  };

  Listing list() const;

  // One result for each name. They share a process, which is started again at the next check after one has died.
  CheckResults run(const Strings& names, std::optional<int> gpu) const;
};

}  // namespace kitprobe
