// Proving one preset: build the suite through it, run that, and note what happened.
#pragma once

#include "probe/proof/baseline.h"
#include "probe/proof/build_record.h"
#include "probe/proof/project_trial.h"

namespace kitprobe {

struct ProofOptions {
  std::size_t request_index = 0;  // an index into Config::kit_requests
  bool tries_project = false;
  std::optional<ProjectTrial> project_trial;  // if that was done before the proof
  Strings only;                               // `--only` and `--skip`: patterns of GPU check names
  Strings skip;
  std::optional<Baseline> baseline;
  bool only_lists_checks = false;
  bool lists_inputs = false;
  bool accepts_untested = false;  // where the back end cannot be proved, and no GPU proof is required
  std::function<void(const BuildRecord&)> take_build;  // called while a successful build still exists
  // Hears of an error on one GPU at once, while others may still be running. It is called from several threads.
  std::function<void(const Finding&)> on_gpu_error;
};

// Safe to call from several threads.
KitEvidence prove(const Context& context, const Project& project, const Inventory& inventory, const ProofTarget& target,
                  const ProofOptions& options);

// The evidence for a kit that was not built.
KitEvidence untried(const Host& host, Kit kit);

}  // namespace kitprobe
