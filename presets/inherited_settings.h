// What a kit's presets take from the project: its own presets, and its toolchain file.
#pragma once

#include "presets/resolve.h"

namespace kitprobe {

// Beside a toolchain file that `env` exports: the path of the environment's own file, which it includes.
constexpr std::string_view ambient_note = "ambient";

struct InheritedPreset {
  Strings parents;
  PresetFields fields;
};

struct InheritedSettings {
  InheritedPreset configure;
  InheritedPreset build;
  InheritedPreset test;
  Path toolchain_file;                // to chain: from the options, else from a parent, else from the environment
  bool toolchain_is_ambient = false;  // only the environment names it, so another shell would not
};

// Every parent in `options` must be a configure preset that kitprobe did not write. `earlier_ambient` stands in for
// CMAKE_TOOLCHAIN_FILE where the environment has none.
InheritedSettings inherited_settings_of(const Host& host, const PresetCatalog& catalog, const ProjectOptions& options,
                                        const Path& earlier_ambient = {});

// The generator and the standard that the project has chosen, which a kit follows unless told otherwise.
Requirements preferences_of(const InheritedSettings& inherited, const ProjectOptions& options);

}  // namespace kitprobe
