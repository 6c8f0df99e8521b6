// Generating a kit's presets and files.
#pragma once

#include "presets/clangd_file.h"
#include "presets/inherited_settings.h"
#include "presets/toolchain_file.h"

namespace kitprobe {

// All that a kit's presets take from the project and the user. It is the same for every kit.
struct PresetPlan {
  Path dir;
  ProjectOptions options;
  InheritedSettings inherited;

  Path compiler_cache;
  Strings taken_names;  // of the user's presets

  bool pins_standard = false;
  bool may_have_workflows = false;
  // The presets of an older setup, which always set a standard, and have neither RelWithDebInfo nor workflows.
  bool keeps_first_form = false;

  ToolchainOptions toolchain_options() const {
    return {inherited.toolchain_file, pins_standard || keeps_first_form, keeps_first_form};
  }
};

struct GeneratedPresets {
  Presets presets;
  GeneratedFiles files;
  Findings findings;  // what the kit overrode
  std::optional<ClangdFiles> clangd;
};

// Generates the presets of each kind and build variant, and aliases for the chosen kit. `record` goes into their
// "vendor" entry. An option that conflicts with the kit stops the command.
GeneratedPresets emit(const Files& files, const PresetPlan& plan, const Kit& kit, const nlohmann::ordered_json& record,
                      bool is_primary);

}  // namespace kitprobe
