#pragma once

#include "probe/report/report.h"

namespace kitprobe {

// What one command has gathered so far. A command that is stopped still reports this.
struct Run {
  Config config;
  Evidence evidence;
  Details details;
  std::vector<InstallEvent> installs;

  void add(const Findings& findings) { append(evidence.findings, findings); }
  bool has_failed() const { return decide(config, evidence).exit != Exit::ok; }
};

// Calls `work`, and records anything it throws as an error in `run`. Returns false if it threw.
bool run_catching_errors(Run& run, const std::function<void()>& work);

// Calls decide(), and combines the decision and the evidence into a report.
Report report_of(std::string command, const Run& run);

// Scans the machine and stores the inventory in the run, with a warning for each broken install.
const Inventory& take_inventory(const Host& host, const SearchOptions& options, Run& run, bool with_warnings = true);

}  // namespace kitprobe
