// How setup gets from ranked kits to one that works.
#pragma once

#include "probe/pipeline/kits.h"

namespace kitprobe {

// Best first, except that the kit of an earlier setup comes first while it is still usable.
std::vector<Kit> candidates(const Config& config, const Pairing& pairing);

// Tries the run's kits in order and chooses the first that passes. If none does, the command fails with the best kit's
// error. With `wants_all`, every later kit that passes is taken too. A trial of the project may add to its needs.
void choose_working_kits(const Context& context, Project& project, const std::optional<ProofOptions>& proof_options,
                         bool wants_all, Run& run);

}  // namespace kitprobe
