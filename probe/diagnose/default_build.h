// What a default build (one that names no tool) would use and load on this machine, and what would go wrong. Presets do
// not depend on any of it, so a fault here is only a warning, and a risk is a note.
#pragma once

#include "toolchains/backends/backend.h"
#include "toolchains/libraries/loader.h"

namespace kitprobe {

struct DefaultBuildDiagnosis {
  DefaultBuild build;
  std::vector<LoadedLibrary> loaded;  // the driver, the runtime and each library, as its programs would load them
};

DefaultBuildDiagnosis diagnose_default_build(const Host& host, const Inventory& inventory);

}  // namespace kitprobe
