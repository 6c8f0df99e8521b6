// Lets fmt print any value that has a text(), such as a Path or a Version. Include it only from source files.
#pragma once

#include <fmt/format.h>

#include "toolchains/base/path.h"
#include "toolchains/base/version.h"

template <typename T>
  requires requires(const T& value) { value.text(); }
struct fmt::formatter<T, char> : fmt::formatter<fmt::string_view> {
  auto format(const T& value, fmt::format_context& context) const {
    return fmt::formatter<fmt::string_view>::format(value.text(), context);
  }
};
