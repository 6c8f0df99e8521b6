#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "toolchains/base/text.h"

namespace kitprobe {

// Windows' registry, to read, in its 64-bit view. A key starts with HKLM or HKCU, and has backslashes.
class Registry {
 public:
  virtual ~Registry() = default;

  virtual std::optional<std::string> text(std::string_view key, std::string_view name) const = 0;
  virtual Strings subkeys(std::string_view key) const = 0;
};

}  // namespace kitprobe
