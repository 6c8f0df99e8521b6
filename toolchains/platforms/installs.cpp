#include "toolchains/platforms/installs.h"

namespace kitprobe {

Path default_install_dir(const Host& host) {
  const Environment& environment = host.environment;
  if (const std::string own = environment.get("KITPROBE_INSTALL_DIR"); !own.empty()) return host.path(own);
  const auto dir_in = [&](std::string_view name) { return Path(environment.get(name), host.working_dir.syntax()); };
  // Not in LOCALAPPDATA/kitprobe, which is the cache and may be deleted.
  if (host.is_windows())
    return dir_in("LOCALAPPDATA").is_absolute() ? dir_in("LOCALAPPDATA") / "kitprobe-installs" : Path();
  if (dir_in("XDG_DATA_HOME").is_absolute()) return dir_in("XDG_DATA_HOME") / "kitprobe/installs";
  return dir_in("HOME").is_absolute() ? dir_in("HOME") / ".local/share/kitprobe/installs" : Path();
}

Places installed_prefixes(const Host& host, const Paths& more_dirs, const VendorPlacesList& vendors) {
  Strings layouts{"", "Library", "cmake/data"};  // conda's on Linux and on Windows, and that of CMake's wheel
  for (const VendorPlaces* vendor : vendors) layouts.push_back(vendor->wheel_package + "/*");
  Paths dirs = more_dirs;
  if (const Path usual = default_install_dir(host); !usual.empty()) add_once(dirs, usual);

  Places prefixes;
  for (const Path& dir : dirs) {
    for (const Path& manifest : glob(host.files, dir, "*/" + std::string(install_manifest_name))) {
      for (const std::string& layout : layouts) {
        for (const Path& prefix : glob(host.files, manifest.parent(), layout))
          prefixes.push_back({prefix, {{std::string(Provenance::own_install)}}});
      }
    }
  }
  return prefixes;
}

}  // namespace kitprobe
