// The steps that commands share, from ranked kits to evidence.
#pragma once

#include "probe/pipeline/run.h"
#include "probe/proof/proof.h"

namespace kitprobe {

std::vector<KitEvidence> list_untried(const Host& host, const std::vector<Kit>& kits);

// Why the best of `kits` cannot be taken, or nothing. With no toolkit installed, a kit without one counts only if it
// was asked for.
Findings why_best_is_unusable(const Pairing& pairing, const std::vector<Kit>& kits);

// A warning where the kits have no toolkit only because none was found.
Findings fallback_warning(const Pairing& pairing);

// Proves a kit through the preset that setup would write for it. With no `proof` it only generates that preset.
KitEvidence try_kit(const Context& context, const Project& project, const Inventory& inventory, const Kit& kit,
                    bool is_chosen, const std::optional<ProofOptions>& proof);

// Does that for each entry of the run's list from `first` on that is not rejected, several at once where there are
// cores.
void try_each_kit(const Context& context, const Project& project, std::size_t first,
                  const std::optional<ProofOptions>& proof, Run& run);

// Why the inventory has no kit for some later entry of the config's list of kits. This builds nothing.
Findings why_other_kits_are_missing(const Host& host, const Project& project, const Inventory& inventory);

// Adds the best kit for each later entry of that list to the run, as one that is required to work.
void try_other_kits(const Context& context, const Project& project, std::optional<ProofOptions> proof, Run& run);

}  // namespace kitprobe
