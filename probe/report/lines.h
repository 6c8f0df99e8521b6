// What the formats share: escaping, small phrases, and lines with aligned columns.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "toolchains/base/finding.h"
#include "toolchains/base/text.h"

namespace kitprobe {

// Escapes text for HTML or XML, between tags or in an attribute.
std::string markup_escaped(std::string_view text);

enum class Mark : std::uint8_t { good, warning, bad, plain, none };

using Replacements = std::initializer_list<std::pair<std::string_view, std::string_view>>;

// Applies the replacements one after another.
std::string replace_each(std::string text, Replacements replacements);

// Control characters, with which a tool's output could move the cursor or forge a line, become '?'.
std::string printable(std::string_view text);

// Inserts a space into text that CI would run as a command: `##[` or `##vso[` anywhere, or `::` starting a line.
std::string without_ci_commands(std::string_view text);

// Such as "1 check" or "3 checks".
std::string counted(std::size_t count, std::string_view noun);
// Such as "a, b and 3 more".
std::string listed(const Strings& names, std::size_t most);

class Lines {
 public:
  explicit Lines(bool color) : color_(color) {}

  // The cells of neighbouring rows line up.
  void row(Mark mark, Strings cells);
  // Indented under the line before.
  void detail(std::string text);
  void finding(const Finding& finding);

  std::string text() const;

 private:
  struct Line {
    Mark mark;
    Strings cells;
  };

  bool color_;
  std::vector<Line> lines_;
};

}  // namespace kitprobe
