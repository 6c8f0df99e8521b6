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

// Installs what each of the project's kits lacks, and takes the run's inventory again. It leaves out of account the
// toolkits and compilers of `failed`. Returns whether it installed, or in a dry run would have.
bool install_missing(const Context& context, const Project& project, const InstallOptions& options,
                     const std::vector<Kit>& failed, Run& run);

// The kits whose proof failed, if other tools might cure that: no kit works, and the fault is not the machine's, the
// environment's or the project's. Nothing is replaced that kitprobe installed.
std::vector<Kit> kits_to_replace(const Host& host, const InstallOptions& options, const Run& run);

// Saves the packages of each install that the run's kits use. Nothing if they use none.
FileChanges plan_saving_packages(const Host& host, const InstallOptions& options, Run& run);

}  // namespace kitprobe
