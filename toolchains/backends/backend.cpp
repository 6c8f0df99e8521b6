#include "toolchains/backends/backend.h"

#include "toolchains/backends/amd/amd.h"
#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/backends/others/others.h"

namespace kitprobe {

const std::vector<const Backend*>& backends() {
  static const std::vector all = [] {
    std::vector list{&nvidia::backend(), &nvidia::clang_backend(), &amd::backend(), &nvidia::hip_backend()};
    append(list, others::backends());
    return list;
  }();
  return all;
}

const std::vector<const Vendor*>& vendors() {
  static const std::vector all = [] {
    std::vector<const Vendor*> list;
    for (const Backend* backend : backends()) add_once(list, backend->vendor);
    return list;
  }();
  return all;
}

VendorPlacesList vendor_places() {
  return filtered(map_to(vendors(), [](const Vendor* one) { return &one->places; }),
                  [](const VendorPlaces* places) { return !places->package.empty(); });
}

const Backend& default_backend() {
  return *backends().front();
}

const Backend& backend_of(const Kit& kit) {
  return kit.toolkit ? *kit.toolkit->backend : default_backend();
}

const Backend* backend_with_id(std::string_view id) {
  const auto* found = first_where(backends(), [&](const Backend* one) { return id.empty() || one->id == id; });
  return found == nullptr ? nullptr : *found;
}

std::string stored_id(const Backend& backend) {
  return &backend == &default_backend() ? "" : backend.id;
}

std::optional<std::string> device_language(const Kit& kit) {
  const std::string& language = backend_of(kit).language;
  return kit.toolkit && !language.empty() ? std::optional(language) : std::nullopt;
}

}  // namespace kitprobe
