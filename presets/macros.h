// The macros of CMake's presets, such as ${sourceDir} and $env{PATH}.
#pragma once

#include <string>
#include <string_view>

#include "presets/options.h"
#include "toolchains/base/finding.h"
#include "toolchains/host/host.h"

namespace kitprobe {

struct Macros {
  const Host& host;
  Path source_dir;
  Path file;
  std::string preset;
  std::string generator;
  Variables environment;                 // the preset's own, unexpanded
  mutable std::size_t bytes_gained = 0;  // total growth over all expansions so far

  // Stops the command on a macro that CMake would reject, or if the result exceeds a size limit.
  std::string expand(std::string_view text) const;
};

// Text that expands to exactly `text`.
std::string escape_macros(std::string_view text);

// The same, except that ${sourceDir} and $penv{NAME} are left to expand.
std::string escape_option(std::string_view text);

}  // namespace kitprobe
