// The made-up kit that a project's files are read with. Its versions are ones that no real tool has, so that they can
// be recognized however the project passes them on.
#pragma once

#include "presets/listfile/parser.h"
#include "presets/options.h"
#include "toolchains/backends/backend.h"

namespace kitprobe {

struct AssumedKit {
  const Backend* backend = nullptr;
  std::string toolkit_version;
  Family compiler = Family::gcc;
  Architectures architectures;
};

// Such as "14.99".
std::string assumed_version(Family compiler);

// CMake code that sets what CMake would for that kit on this system, and models CMake's own modules.
listfile::Calls assumed_prelude(const Host& host, const AssumedKit& kit);

// The cache and environment variables that the kit's preset would set, the latter as ENV{NAME}.
Variables assumed_preset(const AssumedKit& kit);

}  // namespace kitprobe
