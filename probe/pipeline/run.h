#pragma once

#include "probe/report/report.h"

namespace kitprobe {

// What one command has gathered so far. A command that is stopped still reports this.
struct Run {
  Config config;
  Evidence evidence;
  Details details;

  void add(const Findings& findings) { append(evidence.findings, findings); }
  bool has_failed() const { return decide(config, evidence).exit != Exit::ok; }
};

// Calls `work`, and makes an error in `run` of whatever it throws. False if it did throw.
bool run_catching_errors(Run& run, const std::function<void()>& work);

// Decides the run, and puts the decision beside the evidence.
Report report_of(std::string command, const Run& run);

// Looks at the machine, and notes it in the run, with a warning for each broken install.
const Inventory& take_inventory(const Host& host, const SearchOptions& options, Run& run, bool with_warnings = true);

}  // namespace kitprobe
