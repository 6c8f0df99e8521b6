// Reads one project again and again, within one budget, each time with other options or another made-up kit.
#pragma once

#include "probe/config/project_facts.h"

namespace kitprobe {

class ProjectReadings {
 public:
  ProjectReadings(const Host& host, const Path& dir, Variables given, const Backend& backend);

  // With `more` options beside those that are settled. Empty once the budget is spent.
  ProjectFacts read(const AssumedKit& kit, const Needs& more = {});
  // Keeps a need, and reads with its option from now on.
  void settle(const Need& need);
  bool is_set(const std::string& name) const { return options.contains(name); }

  const Host& host() const { return sources_.host; }

  AssumedKit usual_kit;
  Variables options;   // what was given, and what is settled
  ProjectFacts facts;  // of the usual kit with those
  Needs needs;

 private:
  listfile::Sources sources_;
  std::size_t steps_ = 0;
};

Need option_need(const ProjectVariable& variable, std::string value, bool is_certain = true);

// Each settles what it finds.
void find_gpu_switch(ProjectReadings& project);
void find_architecture_needs(ProjectReadings& project);

}  // namespace kitprobe
