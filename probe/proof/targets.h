// From a kit or a named preset to what a proof needs.
#pragma once

#include <vector>

#include "probe/project/workspace.h"
#include "probe/proof/proof.h"

namespace kitprobe {

// The preset that setup would write for this kit, whether or not it has.
Subject subject_for_kit(const Host& host, const Workspace& workspace, const Kit& kit, bool is_chosen);

// A preset that setup wrote, as it stands in the folder now. `kit` is its recorded kit.
Subject subject_for_written(const Host& host, const Workspace& workspace, const Preset& preset, const Kit& kit);

// A preset that someone else wrote.
Subject subject_for_foreign(const Pairing& pairing, const Workspace& workspace, const Preset& preset);

// Proves each kit that is not rejected, several at once where there are cores for it.
std::vector<KitReport> prove_each(const Context& context, const Workspace& workspace, const Pairing& pairing,
                                  const std::vector<Kit>& kits, const ProofOptions& options);

// Stops the command if this CMake refuses the presets in the folder, since one fault there disables them all.
void require_accepted_presets(const Host& host, const Path& cmake, const Catalog& catalog);

}  // namespace kitprobe
