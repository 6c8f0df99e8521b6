// --project: configuring the user's own project in a scratch folder, to see whether it takes the kit.
#pragma once

#include "presets/resolve.h"
#include "probe/proof/context.h"
#include "toolchains/model/kit.h"

namespace kitprobe {

struct Trial {
  Path folder;
  Path cmake;
  const ResolvedPreset& preset;
  const Kit& kit;
  const Inventory& inventory;
  bool pins_standard = false;
};

Findings try_project(const Context& context, const Trial& trial);

}  // namespace kitprobe
