#pragma once

#include <nlohmann/json_fwd.hpp>

#include "presets/macros.h"

namespace kitprobe {

// Evaluates a preset's "condition". A null condition is true.
bool holds(const nlohmann::ordered_json& condition, const Macros& macros);

}  // namespace kitprobe
