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

// Stops the command if both have a digest, and they differ.
void require_saved_file(const ExactPackage& saved, const ExactPackage& found);

// Names a package of the set whose version the specs rule out. Empty if there is none.
std::string conflict_with(const PackageSet& set, const PackageSpecs& specs);

}  // namespace kitprobe
