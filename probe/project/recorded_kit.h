#pragma once

#include <optional>

#include "probe/project/project.h"

namespace kitprobe {

// The kit of an earlier setup, rebuilt from what is installed now and checked against the current requirements. Its id
// shows whether it has changed. Returns nothing if its toolkit or compiler is gone. With `reuses_recorded_choices` it
// keeps its architectures, standard and generator, unless a requirement sets them.
std::optional<Kit> recorded_kit(const Pairing& pairing, const SetupRecord& record, bool reuses_recorded_choices);

// The kit exactly as setup wrote it, though it may now be rejected. Stops the command if it has changed.
Kit unchanged_kit(const Pairing& pairing, const SetupRecord& record);

// Stops the command if kitprobe.json has gained an option since setup, because the presets do not have it.
void require_current_options(const Project& project, const Preset& preset);

}  // namespace kitprobe
