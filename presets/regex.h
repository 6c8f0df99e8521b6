// CMake's regular expressions. std::regex backtracks, so `(a+)+b` would hang it and a long PATH overflow its stack.
#pragma once

#include <optional>
#include <string_view>

namespace kitprobe {

// Whether the expression matches any part of the text. Nothing where CMake would refuse it, where it has more than
// 10,000 bytes or 32 levels of groups, or where the two lengths multiply to more than 20 million.
std::optional<bool> regex_finds(std::string_view expression, std::string_view text);

}  // namespace kitprobe
