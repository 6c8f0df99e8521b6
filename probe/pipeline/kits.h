// The steps that commands share, from ranked kits to evidence.
#pragma once

#include "probe/pipeline/run.h"
#include "probe/proof/proof.h"

namespace kitprobe {

std::vector<KitEvidence> list_untried(const Host& host, std::vector<Kit> kits, bool with_fingerprints = true);

// Why all of `kits` are rejected, or nothing. The fixes name `kitprobe install` if that would give a kit.
Findings why_no_kit(const Pairing& pairing, const std::vector<Kit>& kits);

// Why the best of `kits` cannot be used, or nothing. A kit with no toolkit is usable only if that was asked for.
Findings why_best_is_unusable(const Pairing& pairing, const std::vector<Kit>& kits, bool advises_install = true);

// A warning if the kits are CPU-only just because no toolkit was found.
Findings cpu_only_warning(const Pairing& pairing);

// Proves a kit through the preset that setup would write for it. With no `proof` it only generates that preset.
// The primary kit is the one that gets the preset name `kitprobe`.
KitEvidence try_kit(const Context& context, const Project& project, const Inventory& inventory, const Kit& kit,
                    bool is_primary, const std::optional<ProofOptions>& proof);

// Calls try_kit for each of the run's kits from index `first` that is not rejected, in parallel if there are cores.
void try_each_kit(const Context& context, const Project& project, std::size_t first,
                  const std::optional<ProofOptions>& proof, Run& run);

// Why no installed kit matches the second or a later one of `config.kit_requests`. This builds nothing.
Findings why_further_requests_are_unmet(const Host& host, const Project& project, const Inventory& inventory);

// Tries the best kit for each of those requests, and adds it to the run as a required kit.
void try_further_requests(const Context& context, const Project& project, std::optional<ProofOptions> proof, Run& run);

}  // namespace kitprobe
