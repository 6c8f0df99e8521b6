#pragma once

#include <functional>
#include <optional>

#include "toolchains/base/path.h"

namespace kitprobe {

// A shared library that this process has loaded. It is never unloaded.
struct SharedLibrary {
  Path file;
  std::function<void*(const char* name)> find_symbol;
};

// Opens a library as the system's loader would for any program.
using LibraryOpener = std::optional<SharedLibrary> (*)(const Path& name);

}  // namespace kitprobe
