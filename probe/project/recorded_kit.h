#pragma once

#include <optional>

#include "probe/project/project.h"

namespace kitprobe {

// The kit of an earlier setup, rebuilt from what is installed now and checked against the current requirements. Its id
// shows whether it has changed. Returns nothing if its toolkit or compiler is gone.
std::optional<Kit> recorded_kit(const Pairing& pairing, const SetupRecord& record, bool keeps_choices);

// The kit exactly as setup wrote it, though it may now be rejected. Stops the command if it has changed.
Kit unchanged_kit(const Pairing& pairing, const SetupRecord& record);

// Stops the command if kitprobe.json has gained an option since setup, because the presets do not have it.
void require_current_options(const Project& project, const Preset& preset);

}  // namespace kitprobe
