// What could be installed, in the form of an inventory.
#pragma once

#include "toolchains/kits/pairing.h"
#include "toolchains/model/packages.h"

namespace kitprobe {

// The installed tools, and behind them those that the repository may have. Of libraries it has only `libraries`.
Inventory offer_of(const Pairing& installed, Repository repository, const std::vector<LibraryNeed>& libraries);

// Whether a toolkit, compiler, build tool or library of an offer is yet to be installed.
template <typename Part>
bool is_offered(const Part& part) {
  return part.provenance.found_by == Strings{"offer"};
}

// Empty if the repository does not have the library for those toolkits. `range` is null in a kit with no toolkit.
PackageSpecs library_specs(Repository repository, const LibraryNeed& need, const ToolkitRange* range);

}  // namespace kitprobe
