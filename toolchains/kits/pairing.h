#pragma once

#include <vector>

#include "toolchains/kits/backend_choice.h"
#include "toolchains/kits/discover.h"
#include "toolchains/kits/ids.h"
#include "toolchains/kits/requirements.h"
#include "toolchains/model/kit.h"

namespace kitprobe {

// Pairs the toolkits and compilers of one back end into kits, under one set of requirements.
struct Pairing {
  // Unless `given` names a back end, it is chosen from the requirements and the machine.
  Pairing(const Host& machine, const Inventory& all, Requirements requirements, CmakeNeeds of_cmake = {},
          Preferences preferred = {}, const Backend* given = nullptr);

  const Host& host;
  const Inventory& installed;  // for the processor that the requirements ask for
  Requirements wanted;
  CmakeNeeds cmake_needs;
  Preferences preferences;
  const Backend& backend;
  std::shared_ptr<const Inventory> narrowed;  // null for the default back end, which sees `installed` as it is
  const Inventory& inventory;                 // as that back end sees it

  // Whether the kits are CPU kits: by request, or because there is no toolkit for the system and nothing asks for one.
  bool is_without_cuda() const;

  // The complete kit for one toolkit and compiler, with a finding for each of its problems.
  Kit pair(const std::optional<Toolkit>& toolkit, const Compiler& compiler) const;
  // The same tools under the same name, with the other choices made anew.
  Kit pair_again(const Kit& kit) const;

  // Every toolkit with every compiler, best first. docs/concepts.md gives the order.
  std::vector<Kit> all_kits() const;

  // The root cause if all of `kits` are rejected; empty if the first is usable.
  Findings why_no_kit(const std::vector<Kit>& kits) const;
};

// How many of the project's needs a kit does not meet.
std::ptrdiff_t unmet_needs(const Kit& kit);

// Whether a kit has a warning or a risk that should rank it below otherwise equal kits.
bool has_caveat(const Kit& kit);

}  // namespace kitprobe
