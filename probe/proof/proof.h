// Proving one preset: build the suite through it, run that, and judge what happened.
#pragma once

#include <optional>
#include <string>

#include "probe/proof/baseline.h"
#include "probe/proof/selection.h"
#include "probe/proof/suite_build.h"
#include "toolchains/kits/pairing.h"

namespace kitprobe {

struct Subject {
  std::string name;
  std::optional<Kit> kit;  // absent for a hand-written preset, whose build will show its kit
  Recipe recipe;
};

struct ProofOptions {
  Requirements wanted;  // by the user; `gpu` is always set
  Paths search_folders;
  bool tries_project = false;
  Level level = Level::quick;
  Selection selection;
  std::optional<Baseline> baseline;
  bool only_lists = false;                                // the checks on the GPU, and runs none
  std::function<void(const Paths& programs)> on_success;  // while the build still stands
};

// Safe to call from several threads.
KitReport prove(const Context& context, const Pairing& pairing, const Subject& subject, const ProofOptions& options);

// Failed if any check went wrong. Proven only if every check that applies passed, and some did so on each of `gpus`
// GPUs.
Verdict verdict_of(const Checks& checks, std::size_t gpus);

// Every way to fall short has its own finding. Should one ever be missed, this keeps it from reading as a pass.
KitReport with_a_cause(KitReport report, const Requirements& wanted);

}  // namespace kitprobe
