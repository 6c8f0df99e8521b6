// A preset's environment, applied to that of a process.

#pragma once

#include "presets/catalog.h"
#include "toolchains/kits/settings.h"

namespace kitprobe {

struct Export {
  std::string name;
  std::string value;          // the whole of it
  Strings in_front;           // of PATH: the directories that were put there, where that is all that changes
  bool may_be_unset = false;  // an empty value means the same as none
};

using Exports = std::vector<Export>;

// The variables of `preset`, and then `more`, as they come out in the host's environment. Where that already has
// them, they come out the same.
Exports exports_of(const Host& host, const PresetCatalog& catalog, const Preset& preset, const Settings& more);

}  // namespace kitprobe
