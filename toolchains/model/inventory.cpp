#include "toolchains/model/inventory.h"

namespace kitprobe {

Findings Inventory::problems() const {
  Findings found;
  const auto gather = [&](const auto& installs) {
    for (const auto& install : installs) {
      if (install.problem) add_once(found, *install.problem);
    }
  };
  gather(visual_studios);
  gather(toolkits);
  gather(compilers);
  gather(build_tools);
  return found;
}

}  // namespace kitprobe
