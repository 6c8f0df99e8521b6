// CMake's regular expressions, as the conditions of presets use them.
#pragma once

#include <optional>
#include <string_view>

namespace kitprobe {

// Whether the expression matches any part of the text. Nothing where CMake would refuse it, where it has more than
// 10,000 bytes or 32 levels of groups, or where the search takes more than 20 million steps or 64 MiB.
std::optional<bool> regex_finds(std::string_view expression, std::string_view text);

}  // namespace kitprobe
