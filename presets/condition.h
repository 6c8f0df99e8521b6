#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string_view>

#include "presets/macros.h"

namespace kitprobe {

// Evaluates a preset's "condition". A null condition is true.
bool holds(const nlohmann::ordered_json& condition, const Macros& macros);

// Whether a CMake regular expression matches any part of the text. Returns nothing if CMake would reject it, if it has
// over 10,000 bytes or 32 levels of groups, or if the search takes over 20 million steps or 64 MiB.
std::optional<bool> regex_finds(std::string_view expression, std::string_view text);

}  // namespace kitprobe
