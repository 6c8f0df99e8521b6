// Paths that name their syntax, so that a test means the same on whichever system it is built for.
#pragma once

#include "toolchains/base/path.h"

namespace kitprobe {

inline Path posix(std::string_view text) {
  return Path(text, Syntax::posix);
}

inline Path windows(std::string_view text) {
  return Path(text, Syntax::windows);
}

}  // namespace kitprobe
