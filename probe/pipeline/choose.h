// How setup and install get from a project to kits that work.
#pragma once

#include "probe/pipeline/install.h"
#include "probe/pipeline/kits.h"

namespace kitprobe {

struct ChoiceOptions {
  std::optional<ProofOptions> proof;
  bool wants_all = false;  // every later kit that passes is taken too
  std::optional<InstallOptions> install;
  std::function<void(const Kit& best)> check_early = [](const Kit&) {};  // before time is spent on a proof
};

// Takes the inventory, and tries the kits in order until one passes, and then one for each further request. If none
// does, the run fails with the best kit's error. A trial of the project may add to its needs. Returns whether the run
// has its kits: not if it has failed, nor if a dry run found something to install.
bool find_working_kits(const Context& context, Project& project, const ChoiceOptions& options, Run& run);

}  // namespace kitprobe
