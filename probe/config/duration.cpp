#include "probe/config/duration.h"

#include <array>
#include <charconv>
#include <cmath>

#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

constexpr std::array units{std::pair('h', 3600), std::pair('m', 60), std::pair('s', 1)};

}  // namespace

std::optional<Seconds> parse_duration(std::string_view text) {
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error != std::errc() || rest != &text.back() || !std::isfinite(number) || number < 0) return std::nullopt;
  for (const auto& [letter, seconds] : units) {
    if (*rest == letter) return Seconds(number * seconds);
  }
  return std::nullopt;
}

std::string duration_text(double seconds) {
  auto left = static_cast<long long>(seconds);
  Strings parts;
  for (const auto& [letter, length] : units) {
    if (left >= length) parts.push_back(fmt::format("{}{}", left / length, letter));
    left %= length;
  }
  return parts.empty() ? "0s" : join(parts, " ");
}

}  // namespace kitprobe
