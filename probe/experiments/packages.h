// What package managers recorded of the files that they installed: dpkg, conda and pip.
// RPM's database is not read, and NVIDIA's runfile leaves no record. In such installs, a header or an archive from
// another release is not found.
#pragma once

#include <vector>

#include "toolchains/host/host.h"

namespace kitprobe {

struct PackagedFile {
  enum class State : std::uint8_t { intact, changed, missing };
  Path path;
  std::string package;
  State state = State::intact;
};

// The state of each of `used`, which are real paths, that a package owns. Also the missing files whose names are
// sought, if they belong to the same packages or directories.
std::vector<PackagedFile> check_against_packages(const Host& host, const Paths& used,
                                                 const std::function<bool(std::string_view name)>& is_sought);

}  // namespace kitprobe
