#include "probe/install/offer.h"

#include "toolchains/backends/backend.h"

namespace kitprobe {
namespace {

Provenance offered() {
  return {{"offer"}};
}

// A path that no installed tool has, since the pairing rules tell tools apart by their paths.
Path place_of(const Host& host, const std::string& name) {
  return host.path("/") / "(not installed)" / name;
}

// Newest first. The pin's own versions are added, so that one of another precision, or of next year, finds a match.
std::vector<Version> versions_to_try(std::vector<Version> versions, const VersionRange& pin) {
  for (const Version& named : pin.named_versions()) add_once(versions, named);
  std::ranges::sort(versions, std::greater());
  return versions;
}

void offer_toolkits(const Pairing& installed, Repository repository, Inventory& offer) {
  const Backend& backend = default_backend();
  const auto& pin = installed.wanted.cuda;
  std::vector<Version> later = pin ? pin->versions.named_versions() : std::vector<Version>();
  // Within a major release no architecture is dropped, so a later minor one that the driver implements is safe to try.
  const Version& of_driver = offer.gpu.api_version;
  if (of_driver.major() == backend.install->released_toolkits(repository, {}).front().version().major())
    later.push_back(of_driver);
  for (Toolkit& toolkit : backend.install->released_toolkits(repository, later)) {
    toolkit.root = place_of(installed.host, toolkit.version().text() + "-" + toolkit.package_version.text());
    toolkit.provenance = offered();
    offer.toolkits.push_back(toolkit);
  }
}

void offer_compilers(const Pairing& installed, Inventory& offer) {
  const auto& pin = installed.wanted.compiler;
  for (const auto& [family, oldest, newest] : {std::tuple(Family::gcc, 8, 16), std::tuple(Family::clang, 10, 23)}) {
    std::vector<Version> majors;
    for (int major = oldest; major <= newest; ++major) majors.push_back({major});
    for (const Version& version :
         versions_to_try(majors, pin && pin->family == family ? pin->versions : VersionRange())) {
      constexpr int libstdcxx_of_every_toolkit = 12;  // clang gets the newest one that the toolkit accepts
      const CompilerFacts facts{
          .family = family,
          .version = version,
          .target = installed.host.processor,
          .library_release = family == Family::gcc ? version.major() : libstdcxx_of_every_toolkit};
      offer.compilers.push_back({.cxx = place_of(installed.host, std::string(name_of(family)) + version.text()),
                                 .provenance = offered(),
                                 .facts = facts});
    }
  }
}

void offer_build_tools(const Pairing& installed, Repository repository, Inventory& offer) {
  const auto add = [&](ToolKind kind, const Version& version) {
    const Path path = place_of(installed.host, std::string(name_of(kind)) + version.text());
    offer.build_tools.push_back({.kind = kind, .path = path, .provenance = offered(), .version = version});
  };
  const auto has_usable = [&](ToolKind kind) {
    return std::ranges::any_of(offer.build_tools,
                               [&](const BuildTool& one) { return one.kind == kind && one.usable(); });
  };
  const Requirements& wanted = installed.wanted;
  const VersionRange pin = wanted.cmake ? wanted.cmake->versions : VersionRange();
  constexpr int last = 99;  // stands for the newest release of the version before it
  std::vector<Version> cmakes{{4, last}, {3, last}};
  for (const Version& named : pin.named_versions()) {
    cmakes.push_back({named.major(), named.minor(), last});
    if (named.minor() > 0) cmakes.push_back({named.major(), named.minor() - 1, last});
  }
  for (const Version& version : versions_to_try(cmakes, pin)) add(ToolKind::cmake, version);

  // A kit takes Ninja if there is one, so it is not offered where Make will do.
  const bool make_will_do = !installed.host.is_windows() && !wanted.generator && has_usable(ToolKind::make);
  if (!make_will_do) add(ToolKind::ninja, {1});
  if (repository == Repository::conda_forge) add(ToolKind::make, {4});
}

// A version that meets the need. The installer picks the real one.
Version some_version_of(const LibraryNeed& need) {
  for (const Version& named : need.versions.named_versions()) {
    for (const Version& version : {named, named.next()}) {
      if (need.versions.holds(version)) return version;
    }
  }
  return {0};
}

void offer_library(const Host& host, Repository repository, const LibraryNeed& need, Inventory& offer) {
  Library library{.kind = need.kind, .version = some_version_of(need), .provenance = offered()};
  library.root = library.include_dir = library.file = place_of(host, library.name());
  if (!need.kind->needs_toolkit()) {
    if (!library_specs(repository, need, nullptr).empty()) offer.libraries.push_back(library);
    return;
  }
  for (const Toolkit& toolkit : offer.toolkits) {
    // Nothing is added to an installed toolkit, so one that lacks a part of its own is replaced.
    const ToolkitRange range{toolkit, toolkit};
    if ((need.kind->is_part_of_toolkit() && !is_offered(toolkit)) || library_specs(repository, need, &range).empty())
      continue;
    if (need.kind->is_part_of_toolkit()) library.toolkit = toolkit.root;
    library.cuda_major = toolkit.version().major();
    offer.libraries.push_back(library);
  }
}

}  // namespace

PackageSpecs library_specs(Repository repository, const LibraryNeed& need, const ToolkitRange* range) {
  const LibraryKind& kind = *need.kind;
  if (kind.needs_toolkit())
    return range->newest.backend->install->library_packages(repository, kind, need.versions, *range);
  if (repository != Repository::conda_forge) return {};
  return {{.name = std::string(kind.package.conda_name()), .versions = need.versions, .label = std::string(kind.name)}};
}

Inventory offer_of(const Pairing& installed, Repository repository, const std::vector<LibraryNeed>& libraries) {
  Inventory offer = installed.inventory;
  if (!installed.wanted.wants_no_cuda()) offer_toolkits(installed, repository, offer);
  if (repository == Repository::conda_forge && !installed.host.is_windows()) offer_compilers(installed, offer);
  offer_build_tools(installed, repository, offer);
  for (const LibraryNeed& need : libraries) offer_library(installed.host, repository, need, offer);
  return offer;
}

}  // namespace kitprobe
