#pragma once

#include <nlohmann/json_fwd.hpp>

#include "presets/macros.h"

namespace kitprobe {

// Whether a preset's "condition" holds. Null does.
bool holds(const nlohmann::ordered_json& condition, const Macros& macros);

}  // namespace kitprobe
