// Generating a kit's presets and files.
#pragma once

#include "presets/inherited_settings.h"
#include "presets/toolchain_file.h"

namespace kitprobe {

// All that a kit's presets take from the project and the user. It is the same for every kit.
struct PresetPlan {
  Path dir;
  ProjectOptions options;
  InheritedSettings inherited;

  bool pins_standard = false;
};

struct GeneratedPresets {
  Presets presets;
  GeneratedFiles files;
  Findings findings;  // what the kit overrode
};

// Generates the presets <kit> and <kit>-debug of each kind, and aliases for the chosen kit. `record` goes into their
// "vendor" entry. An option that conflicts with the kit stops the command.
GeneratedPresets emit(const Files& files, const PresetPlan& plan, const Kit& kit, const nlohmann::ordered_json& record,
                      bool is_primary);

}  // namespace kitprobe
