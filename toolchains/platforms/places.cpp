#include "toolchains/platforms/places.h"

#include <array>
#include <map>

#include "toolchains/base/lists.h"
#include "toolchains/platforms/installs.h"
#include "toolchains/platforms/macos.h"
#include "toolchains/platforms/prefixes.h"

namespace kitprobe {
namespace {

constexpr auto usual_prefixes = std::to_array<InstallPattern>({
    {"", "usr", "system"},
    {"", "usr/local", "system"},
    {"", "usr/lib/llvm*", "system"},
    {"", "opt/*", "/opt"},
    {"", "opt/rh/*/root/usr", "toolset"},
    {"", "opt/conda/envs/*", "conda"},
    {"CONDA_PREFIX", "", "conda"},
    {"MAMBA_ROOT_PREFIX", "envs/*", "conda"},
    {"VIRTUAL_ENV", "", "Python"},
    {"HOME", ".local", "home"},
    {"EBROOTGCC", "", "modules"},
});

// Homebrew keeps LLVM off PATH.
constexpr auto macos_prefixes = std::to_array<InstallPattern>({
    {"", "opt/homebrew", "Homebrew"},
    {"", "opt/homebrew/opt/llvm*", "Homebrew"},
    {"", "usr/local/opt/llvm*", "Homebrew"},
    {"HOMEBREW_PREFIX", "", "Homebrew"},
    {"HOMEBREW_PREFIX", "opt/llvm*", "Homebrew"},
    {"", "Applications/CMake.app/Contents", "/Applications"},
});

// A list of directories without duplicates: links are resolved, and the first occurrence sets the order.
class DirList {
 public:
  explicit DirList(const Files& files) : files_(files) {}

  void add(const Path& dir, const Provenance& provenance) {
    const auto real = files_.real_path(dir);
    if (!real) return;
    const auto [entry, is_new] = index_.try_emplace(*real, places_.size());
    if (is_new) places_.push_back({*real, {}});
    places_[entry->second].provenance.merge(provenance);
  }

  void add_prefixes(const Paths& prefixes, std::string_view source) {
    for (const Path& prefix : prefixes) add(prefix / "bin", {{std::string(source)}});
  }

  const Places& places() const { return places_; }

 private:
  const Files& files_;
  Places places_;
  std::map<Path, std::size_t> index_;
};

// micromamba lists a prefix before it is whole.
Strings listed_conda_prefixes(const Host& host) {
  const std::string list = read_or_empty(host.files, list_of_conda_prefixes(host));
  Strings prefixes;
  for (const std::string_view line : lines_of(list)) {
    if (!trim(line).empty() && !contains(line, unfinished_dir_name)) prefixes.emplace_back(trim(line));
  }
  return prefixes;
}

void add_windows_dirs(const Host& host, DirList& dirs) {
  const auto add = [&](std::string_view base, std::string_view name, const std::string& source) {
    if (const Path dir(trim(base), Syntax::windows); dir.is_absolute()) dirs.add(dir / name, {{source}});
  };
  const Environment& environment = host.environment;
  add(environment.get("ProgramFiles"), "CMake/bin", "default folder");
  add(environment.get("LLVM_ROOT"), "bin", "LLVM_ROOT");
  add(environment.get("ProgramFiles"), "LLVM/bin", "default folder");
  for (const char* name : {"msys64/ucrt64/bin", "msys64/mingw64/bin", "msys64/clang64/bin"})
    add(environment.get("SystemDrive") + "/", name, "MSYS2");
  add(environment.get("VIRTUAL_ENV"), "Scripts", "Python");
  Strings conda = listed_conda_prefixes(host);
  conda.insert(conda.begin(), environment.get("CONDA_PREFIX"));
  for (const std::string& prefix : conda) {
    add(prefix, "Library/bin", "conda");
    add(prefix, "Scripts", "conda");
  }
}

void add_macos_dirs(const Host& host, DirList& dirs) {
  for (const Place& dir : developer_program_dirs(host)) dirs.add(dir.path, dir.provenance);
  for (const InstallPattern& pattern : macos_prefixes)
    dirs.add_prefixes(prefixes_matching(host, pattern), pattern.source);
}

void add_unix_dirs(const Host& host, const VendorPlacesList& vendors, DirList& dirs) {
  std::vector patterns(usual_prefixes.begin(), usual_prefixes.end());
  for (const VendorPlaces* vendor : vendors) append(patterns, vendor->programs);
  for (const InstallPattern& pattern : patterns) dirs.add_prefixes(prefixes_matching(host, pattern), pattern.source);
  for (const std::string& prefix : listed_conda_prefixes(host)) dirs.add_prefixes({host.path(prefix)}, "conda");
  Strings packages{"gcc", "gcccore", "llvm", "cmake", "gmake", "ninja"};
  for (const VendorPlaces* vendor : vendors) packages.push_back(vendor->package);
  for (const Place& prefix : package_prefixes(host, packages)) dirs.add(prefix.path / "bin", prefix.provenance);
}

}  // namespace

void Provenance::merge(const Provenance& other) {
  for (const std::string& source : other.found_by) add_once(found_by, source);
  priority = std::min(priority, other.priority);
}

Paths prefixes_matching(const Host& host, const InstallPattern& pattern) {
  const std::string base = pattern.variable.empty() ? "/" : host.environment.get(pattern.variable);
  return base.empty() ? Paths() : glob(host.files, host.path(base), pattern.prefix);
}

Places program_dirs(const Host& host, const Paths& extra_prefixes, const VendorPlacesList& vendors) {
  DirList dirs(host.files);
  int position = priority::on_path;
  for (const Path& dir : host.environment.paths("PATH")) {
    // Skip relative entries, which would run whatever is in the current directory.
    if (dir.is_absolute()) dirs.add(dir, {{"PATH"}, position++});
  }

  Strings layouts{"", "*", "*/root/usr", "Library", "*/Library"};
  for (const VendorPlaces* vendor : vendors) append(layouts, vendor->under_search_dir);
  for (const Path& dir : extra_prefixes) {
    for (const std::string& layout : layouts) dirs.add_prefixes(glob(host.files, dir, layout), "--search");
  }

  for (const Place& prefix : installed_prefixes(host, extra_prefixes, vendors))
    dirs.add(prefix.path / "bin", prefix.provenance);

  if (host.is_windows()) {
    add_windows_dirs(host, dirs);
  } else {
    if (is_macos(host)) add_macos_dirs(host, dirs);
    add_unix_dirs(host, vendors, dirs);
  }

  for (const VendorPlaces* vendor : vendors) {
    for (const Path& wheels : wheel_dirs(host, dirs.places(), vendor->wheel_package))
      dirs.add_prefixes(glob(host.files, wheels, vendor->under_wheels), "wheel");
  }
  return dirs.places();
}

Paths wheel_dirs(const Host& host, const Places& program_dirs, std::string_view package) {
  Paths found;
  const auto add = [&](const Path& base, std::string_view pattern) {
    for (const Path& dir : glob(host.files, base, std::string(pattern).append(package)))
      add_once(found, resolve(host.files, dir));
  };
  for (const Place& dir : program_dirs) {
    for (const Path& python : glob(host.files, dir.path.parent(), "lib/python3*")) add(python, "*-packages/");
    // python.exe is either in its prefix or in the prefix's Scripts directory.
    for (const Path& prefix : host.is_windows() ? Paths{dir.path, dir.path.parent()} : Paths())
      add(prefix, "Lib/site-packages/");
  }
  for (const Path& dir : host.environment.paths("PYTHONPATH")) add(host.path(dir.text()), "");
  return found;
}

Path list_of_conda_prefixes(const Host& host) {
  return host.path(host.environment.get(host.is_windows() ? "USERPROFILE" : "HOME")) / ".conda/environments.txt";
}

Places pinned_places(const Paths& paths) {
  return map_to(paths, [](const Path& path) { return Place{path, {{"requirement"}, priority::pinned}}; });
}

}  // namespace kitprobe
