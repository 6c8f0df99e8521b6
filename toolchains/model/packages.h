// The packages that a missing part of a kit can be installed from.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "toolchains/model/library.h"

namespace kitprobe {

enum class Repository : std::uint8_t { conda_forge, pypi };

// What to ask an installer for.
struct PackageSpec {
  std::string name;
  VersionRange versions;
  std::string extras;  // of a wheel, separated by commas
  // How the name of an install mentions this package, if it does: "cuda" and 2 give cuda12.4.
  std::string label;
  std::size_t label_version_parts = 0;
  bool is_optional = false;  // a kit works without it, so a repository that lacks it still serves

  // As pip and conda both read it, such as "cmake>=4,<5".
  std::string text() const { return name + (extras.empty() ? "" : "[" + extras + "]") + versions.package_text(); }
};

using PackageSpecs = std::vector<PackageSpec>;

// Consecutive toolkits of one major release, any of which will do.
struct ToolkitRange {
  const Toolkit& oldest;
  const Toolkit& newest;
  bool is_exact = false;  // otherwise any update of their releases will do too
};

}  // namespace kitprobe
