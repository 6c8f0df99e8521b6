// `--project`: configures the user's project in a temporary directory, to check that it uses the kit.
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
