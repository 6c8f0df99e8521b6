#pragma once

#include <optional>

#include "probe/project/project.h"

namespace kitprobe {

// The kit of an earlier setup, made again from what is installed now and judged by today's requirements. Its id
// tells whether it is still the same. Nothing where its toolkit or compiler is gone.
std::optional<Kit> recorded_kit(const Pairing& pairing, const SetupRecord& record, bool keeps_choices);

// The same, as setup wrote it, though perhaps rejected by now. Stops the command if it has changed.
Kit unchanged_kit(const Pairing& pairing, const SetupRecord& record);

// A requirement that came after setup is held against the kit. An option that came after it is in no preset, and stops
// the command.
void require_current_options(const Project& project, const Preset& preset);

}  // namespace kitprobe
