#pragma once

#include <optional>
#include <string>

#include "presets/catalog.h"

namespace kitprobe {

// The text of CMakeUserPresets.json with `ours` in place of the presets that kitprobe wrote before, and every other
// byte unchanged. If `ours` is empty, removes all that kitprobe added, and returns nothing if that was the whole file.
// Stops the command if the change would lose a comment or disable a preset.
std::optional<std::string> merge_presets(const PresetCatalog& catalog, const Presets& ours, bool project_uses_conan);

// A warning for each of kitprobe's presets that someone has edited, with that preset's text.
Findings edits_to_be_lost(const PresetCatalog& catalog);

}  // namespace kitprobe
