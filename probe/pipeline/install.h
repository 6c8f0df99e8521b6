// The step between the inventory and the kits that installs what they lack. Only `install` and `setup --install` take
// it.
#pragma once

#include "probe/pipeline/run.h"
#include "probe/project/project.h"
#include "probe/proof/context.h"

namespace kitprobe {

struct InstallOptions {
  Path dir;         // of the installs
  Path saved_file;  // kitprobe-packages.json, which need not exist
  bool is_dry_run = false;
  bool saves = false;  // then that file is written anew, and does not bind
};

// Tools that go together on paper, and failed their proof.
struct FailedTools {
  Paths toolkits;  // by their roots
  Paths compilers;

  bool empty() const { return toolkits.empty() && compilers.empty(); }
};

// Installs what each of the project's kits lacks, as if the `failed` tools were not there, and takes the run's
// inventory again. Returns whether there is a new install, or in a dry run would be.
bool install_missing(const Context& context, const Project& project, const InstallOptions& options,
                     const FailedTools& failed, Run& run);

// The tools to replace if no kit of the run works. None if the fault is the machine's, the environment's or the
// project's, or if kitprobe installed them itself. One that was named by its path is never replaced.
FailedTools tools_to_replace(const Host& host, const InstallOptions& options, const Run& run);

// Saves the packages of each install that the run's kits use. Nothing if they use none.
FileChanges plan_saving_packages(const Host& host, const InstallOptions& options, Run& run);

}  // namespace kitprobe
