#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string_view>

#include "presets/macros.h"

namespace kitprobe {

// Whether a preset's "condition" holds. Null does.
bool holds(const nlohmann::ordered_json& condition, const Macros& macros);

// Whether the expression matches any part of the text. Nothing where CMake would refuse it, where it has more than
// 10,000 bytes or 32 levels of groups, or where the search takes more than 20 million steps or 64 MiB.
std::optional<bool> regex_finds(std::string_view expression, std::string_view text);

}  // namespace kitprobe
