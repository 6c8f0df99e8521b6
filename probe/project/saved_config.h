// `setup --save`: the working choices, written into kitprobe.json for other machines.
#pragma once

#include "probe/project/changes.h"
#include "probe/project/project.h"

namespace kitprobe {

struct SavedConfig {
  FileChange change;
  Findings findings;       // what names this machine, and was left out
  SetupRequest request;    // what the presets are to record beside that file
  ProjectOptions options;  // as a later run will read them
};

// Keys that it does not set, comments and spacing stay as they are. `kits` has the chosen one first.
SavedConfig plan_saved_config(const Host& host, const Project& project, const std::vector<Kit>& kits);

}  // namespace kitprobe
