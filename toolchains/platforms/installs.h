// Where `kitprobe install` puts things, so that every search finds them.
#pragma once

#include "toolchains/platforms/places.h"

namespace kitprobe {

// An install is a directory that has this file.
constexpr std::string_view install_manifest_name = "kitprobe-install.json";
// Beside the installs, this directory holds those that are not whole: being made, or being removed.
constexpr std::string_view unfinished_dir_name = ".kitprobe-unfinished";

// The directory of installs, unless `--prefix` names another. Empty if the user has no home.
Path default_install_dir(const Host& host);

// The prefixes within each install of the default directory, and of `more_dirs`.
Places installed_prefixes(const Host& host, const Paths& more_dirs, const VendorPlacesList& vendors);

}  // namespace kitprobe
