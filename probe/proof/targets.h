// Turns a kit or a named preset into the target of a proof.
#pragma once

#include "probe/project/project.h"
#include "probe/proof/suite_build.h"

namespace kitprobe {

struct ProofTarget {
  std::string name;
  std::optional<Kit> kit;  // absent for a hand-written preset, whose build will show its kit
  SuiteBuildSpec build_spec;
  std::shared_ptr<const GeneratedPresets> generated;  // set where the preset is not in the project's directory yet
};

// The preset that setup would write for this kit, whether or not it has.
ProofTarget proof_target_for_kit(const Host& host, const Project& project, const Kit& kit, bool is_primary);
// A preset that setup wrote, as it is on disk now. `kit` is its recorded kit.
ProofTarget proof_target_for_written(const Host& host, const Project& project, const Preset& preset, const Kit& kit);
// A preset that someone else wrote.
ProofTarget proof_target_for_hand_written(const Pairing& pairing, const Project& project, const Preset& preset);

// Whether the preset names any file that is not the kit's. Such a file can make a build run anything.
bool uses_project_files(const Host& host, const PresetPlan& plan, const ProofTarget& target);

// Stops the command if this CMake refuses the presets in the directory, since one fault there disables them all.
void require_accepted_presets(const Host& host, const Path& cmake, const PresetCatalog& catalog);

}  // namespace kitprobe
