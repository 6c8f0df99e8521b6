// Exact packages, as an installer chose them and as kitprobe's files record them.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "toolchains/model/packages.h"

namespace kitprobe {

struct ExactPackage {
  std::string name;
  std::string version;
  std::string build;   // conda's only
  std::string sha256;  // likewise

  // These are known only before it is installed, and are not recorded.
  std::string url;
  std::string licence;
  std::optional<std::uint64_t> bytes;
  bool is_cached = false;  // the installer will not download it

  // Such as "ninja-1.13.2-h171cf75_1".
  std::string text() const { return name + "-" + version + (build.empty() ? "" : "-" + build); }
};

using ExactPackages = std::vector<ExactPackage>;

// The packages of one install.
struct PackageSet {
  Repository repository = Repository::conda_forge;
  std::string platform;  // as conda names it, such as linux-64
  ExactPackages packages;

  const ExactPackage* find(std::string_view name) const;
};

std::string_view name_of(Repository repository);
std::string platform_of(const Host& host);

// Nothing if the size of a package that is to be downloaded is not known.
std::optional<std::uint64_t> download_bytes(const ExactPackages& packages);
// Such as "326 MB".
std::string size_text(std::uint64_t bytes);

nlohmann::ordered_json to_json(const PackageSet& set);
// Stops the command if the value is malformed. What it accepts is safe to hand to an installer.
PackageSet parse_package_set(const nlohmann::ordered_json& object, const Path& file);

}  // namespace kitprobe
