// Regular expressions in CMake's syntax.
#pragma once

#include <memory>
#include <optional>

#include "toolchains/base/text.h"

namespace kitprobe {

struct RegexMatch {
  std::size_t start = 0;
  Strings groups;  // the whole match first; empty if nothing matched
};

class Regex {
 public:
  explicit Regex(std::string_view expression);

  // The first match in the text. Returns nothing if CMake would reject the expression, if that has over 10,000 bytes or
  // 32 levels of groups, or if the search takes over 20 million steps or 64 MiB.
  std::optional<RegexMatch> search(std::string_view text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

// Whether the expression matches any part of the text, with the same limits.
std::optional<bool> regex_finds(std::string_view expression, std::string_view text);

}  // namespace kitprobe
