#pragma once

#include <vector>

#include "toolchains/kits/discover.h"
#include "toolchains/kits/ids.h"
#include "toolchains/kits/requirements.h"
#include "toolchains/model/kit.h"

namespace kitprobe {

// Pairs the toolkits and compilers of an inventory into kits, under one set of requirements.
struct Pairing {
  const Host& host;
  const Inventory& inventory;
  Requirements wanted;
  CmakeNeeds project;

  // Whether the kits are CPU kits: by request, or because there is no toolkit and nothing asks for one.
  bool is_without_cuda() const;

  // One pair, with everything else chosen and every objection listed.
  Kit pair(const std::optional<Toolkit>& toolkit, const Compiler& compiler) const;

  // Every toolkit with every compiler, best first. docs/choosing.md gives the order.
  std::vector<Kit> all_kits() const;

  // The root cause where every one of `kits` is rejected, and nothing where the first is not.
  Findings why_no_kit(const std::vector<Kit>& kits) const;
};

// Whether a kit may work, but with a doubt that another kit need not have.
bool has_caveat(const Kit& kit);

}  // namespace kitprobe
