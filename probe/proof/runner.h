// Running the suite's programs, and reading their JSON lines. kernels/harness/main.cpp is the other end.
#pragma once

#include <optional>

#include "probe/proof/evidence.h"

namespace kitprobe {

// When a check of the GPU is run. kernels/harness/check.h describes each.
enum class Schedule : std::uint8_t { parallel, alone };

struct ListedCheck {
  std::string name;
  Schedule schedule = Schedule::parallel;

  bool operator==(const ListedCheck&) const = default;
};

struct SuiteProgram {
  const Host& host;
  Path file;
  Environment environment;

  struct Listing {
    Strings host_checks;
    std::vector<ListedCheck> gpu_checks;
    std::optional<CheckResult> failure;  // where the program cannot even start
  };

  Listing list() const;

  // One result for each name. They share a process, which is started again at the next check after one has died.
  CheckResults run(const Strings& names, std::optional<int> gpu) const;
};

}  // namespace kitprobe
