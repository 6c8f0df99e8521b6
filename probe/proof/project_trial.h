// --project: configuring the user's own project in a scratch directory, to see whether it takes the kit.
#pragma once

#include "presets/resolve.h"
#include "probe/proof/context.h"
#include "toolchains/model/kit.h"

namespace kitprobe {

struct ProjectTrial {
  Path dir;
  Path cmake;
  const ResolvedPreset& preset;
  const Kit& kit;
  const Inventory& inventory;
  bool pins_standard = false;
};

Findings try_project(const Context& context, const ProjectTrial& trial);

}  // namespace kitprobe
