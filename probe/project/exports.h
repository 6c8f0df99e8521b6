// A preset's environment, applied to that of a process.

#pragma once

#include "presets/catalog.h"
#include "toolchains/kits/settings.h"

namespace kitprobe {

struct Export {
  std::string name;
  std::string value;            // the complete new value
  Strings in_front;             // for PATH: the prepended directories, if that is the only change
  bool may_be_unset = false;    // an empty value is equivalent to unsetting it
  bool is_dispensable = false;  // a build works without it, so a format with little room may leave it out
};

using Exports = std::vector<Export>;

// The values of the preset's variables and of `more`, expanded in the host's environment. Applying them a second time
// changes nothing.
Exports exports_of(const Host& host, const PresetCatalog& catalog, const Preset& preset, const Settings& more);

}  // namespace kitprobe
