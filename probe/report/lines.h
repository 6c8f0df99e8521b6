// Lines for a person: a mark, a topic, and columns that line up.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "toolchains/base/finding.h"
#include "toolchains/base/text.h"

namespace kitprobe {

enum class Mark : std::uint8_t { good, warning, bad, plain, none };

Mark mark_of(Severity severity);

// Control characters, with which a tool's output could move the cursor or forge a line, become '?'.
std::string printable(std::string_view text);

// CI systems take `##[` or `##vso[` anywhere in a log, and `::` at the start of a line, for commands. This parts them.
std::string without_ci_commands(std::string_view text);

// Such as "a, b and 3 more".
std::string listed(const Strings& names, std::size_t most);

class Lines {
 public:
  explicit Lines(bool color) : color_(color) {}

  // The cells of neighbouring rows line up.
  void row(Mark mark, Strings cells);
  void sentence(Mark mark, std::string text);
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
