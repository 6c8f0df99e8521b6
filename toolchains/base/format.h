// fmt, with the project's own value types. For source files only.
#pragma once

#include <fmt/format.h>

#include "toolchains/base/path.h"
#include "toolchains/base/version.h"

namespace kitprobe {

template <typename T>
struct TextFormatter : fmt::formatter<fmt::string_view> {
  auto format(const T& value, fmt::format_context& context) const {
    return fmt::formatter<fmt::string_view>::format(value.text(), context);
  }
};

}  // namespace kitprobe

template <>
struct fmt::formatter<kitprobe::Path> : kitprobe::TextFormatter<kitprobe::Path> {};
template <>
struct fmt::formatter<kitprobe::Version> : kitprobe::TextFormatter<kitprobe::Version> {};
template <>
struct fmt::formatter<kitprobe::VersionRange> : kitprobe::TextFormatter<kitprobe::VersionRange> {};
