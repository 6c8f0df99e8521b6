// kitprobe-packages.json, with which other machines install the same packages.
#pragma once

#include "probe/install/package.h"
#include "probe/project/changes.h"

namespace kitprobe {

constexpr std::string_view saved_packages_name = "kitprobe-packages.json";

// Those for the host's platform, smallest first. Empty if there is no such file.
std::vector<PackageSet> read_saved_packages(const Host& host, const Path& file);

// Puts `sets` in place of the file's for the host's platform, and keeps those of other platforms.
FileChange plan_saved_packages(const Host& host, const Path& file, const std::vector<PackageSet>& sets);

// Whether each of the specs that names a package of the set holds for its version.
bool agrees_with(const PackageSet& set, const PackageSpecs& specs);

}  // namespace kitprobe
