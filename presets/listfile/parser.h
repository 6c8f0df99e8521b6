// The syntax of CMake's language. CMake calls a file in it a listfile.
#pragma once

#include <cstdint>
#include <vector>

#include "toolchains/base/text.h"

namespace kitprobe::listfile {

// As it is written, without its quotes or brackets.
struct Argument {
  enum class Kind : std::uint8_t { unquoted, quoted, bracket };
  std::string text;
  Kind kind = Kind::unquoted;
};

struct Call {
  std::string name;  // in lower case
  std::vector<Argument> arguments;
  int line = 0;
  // What a loop, function, macro or block holds. That of an `if` is its clauses: the `if` itself, each `elseif` and the
  // `else`, and their bodies are the branches.
  std::vector<Call> body;
};

using Calls = std::vector<Call>;

// Returns the calls before the first syntax error, or before blocks nest more than 64 deep.
Calls parse(std::string_view text);

}  // namespace kitprobe::listfile
