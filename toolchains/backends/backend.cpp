#include "toolchains/backends/backend.h"

#include "toolchains/backends/nvidia/nvidia.h"

namespace kitprobe {

const std::vector<const Backend*>& backends() {
  static const std::vector all{&nvidia::backend()};
  return all;
}

VendorPlacesList vendor_places() {
  return map_to(backends(), [](const Backend* one) { return &one->places; });
}

const Backend& default_backend() {
  return *backends().front();
}

const Backend& backend_of(const Kit& kit) {
  return kit.toolkit ? *kit.toolkit->backend : default_backend();
}

}  // namespace kitprobe
