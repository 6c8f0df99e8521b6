#include "probe/report/twins.h"

#include <algorithm>

namespace kitprobe {

std::string place_of_twin(const Inventory& inventory, const Toolkit& toolkit) {
  const bool has_twin = std::ranges::any_of(inventory.all_toolkits(), [&](const Toolkit& other) {
    return other.root != toolkit.root && other.label() == toolkit.label();
  });
  return has_twin ? " in " + toolkit.root.text() : "";
}

std::string place_of_twin(const Inventory& inventory, const Compiler& compiler) {
  const bool has_twin = std::ranges::any_of(inventory.all_compilers(), [&](const Compiler& other) {
    return other.cxx != compiler.cxx && other.label() == compiler.label();
  });
  return has_twin ? " at " + compiler.cxx.text() : "";
}

}  // namespace kitprobe
