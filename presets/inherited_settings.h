// What a kit's presets take from the project: its own presets, and its toolchain file.
#pragma once

#include "presets/resolve.h"

namespace kitprobe {

// A file beside the toolchain file that `env` exports. It holds the user's original CMAKE_TOOLCHAIN_FILE.
constexpr std::string_view ambient_note = "ambient";

struct InheritedPreset {
  Strings parents;
  PresetFields fields;  // a build or test preset with no parents repeats this environment
};

struct InheritedSettings {
  InheritedPreset configure;
  InheritedPreset build;
  InheritedPreset test;
  Path toolchain_file;                // to include: from the options, else a parent, else the environment
  bool toolchain_is_ambient = false;  // it came from the environment, so another shell may lack it
};

// Every parent in `options` must be a configure preset that kitprobe did not write. `earlier_ambient` is used if the
// environment has no CMAKE_TOOLCHAIN_FILE.
InheritedSettings inherited_settings_of(const Host& host, const PresetCatalog& catalog, const ProjectOptions& options,
                                        const Path& earlier_ambient = {});

// Stops the command unless the build and test presets of one of kitprobe's own are there, enabled, and do the whole
// job. An edit, or a change to a parent, may have ended that.
void require_whole_companions(const Host& host, const PresetCatalog& catalog, const Preset& own);

// The generator and the standard that the project has chosen, which a kit follows unless told otherwise.
Requirements preferences_of(const InheritedSettings& inherited, const ProjectOptions& options, const Backend& backend);

}  // namespace kitprobe
