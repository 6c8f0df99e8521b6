#include "toolchains/platforms/places.h"

#include <array>
#include <map>

#include "toolchains/base/lists.h"
#include "toolchains/platforms/windows_places.h"

namespace kitprobe {
namespace {

struct Pattern {
  std::string_view prefix;
  std::string_view source;
};

constexpr std::array<Pattern, 15> system_prefixes{{
    {"usr", "system"},
    {"usr/local", "system"},
    {"usr/lib/llvm-*", "system"},
    {"usr/local/cuda*", "/usr/local"},
    {"opt/*", "/opt"},
    {"opt/nvidia/cuda*", "/opt"},
    {"opt/cuda/*", "/opt"},
    {"opt/rh/*/root/usr", "toolset"},
    {"opt/nvidia/hpc_sdk/*/*/cuda/*", "HPC SDK"},
    {"opt/conda/envs/*", "conda"},
    {"opt/spack/opt/spack/*/*", "Spack"},
    {"opt/spack/opt/spack/*/*/gcc-*", "Spack"},
    {"opt/spack/opt/spack/*/*/cuda-*", "Spack"},
    {"opt/easybuild/software/CUDA/*", "modules"},
    {"opt/easybuild/software/GCCcore/*", "modules"},
}};

// Layouts that lie under the folder that a variable names.
struct VariablePattern {
  std::string_view variable;
  Pattern pattern;
};

constexpr std::array<VariablePattern, 18> variable_prefixes{{
    {"CONDA_PREFIX", {"", "conda"}},
    {"MAMBA_ROOT_PREFIX", {"envs/*", "conda"}},
    {"VIRTUAL_ENV", {"", "Python"}},
    {"HOME", {".local", "home"}},
    {"NVHPC_ROOT", {"cuda/*", "HPC SDK"}},
    {"SPACK_ROOT", {"opt/spack/*/*", "Spack"}},
    {"SPACK_ROOT", {"opt/spack/*/*/cuda-*", "Spack"}},
    {"SPACK_ROOT", {"opt/spack/*/*/gcc-*", "Spack"}},
    {"SPACK_ROOT", {"opt/spack/*/*/llvm-*", "Spack"}},
    {"SPACK_ROOT", {"opt/spack/*/*/cmake-*", "Spack"}},
    {"HOME", {"spack/opt/spack/*/*", "Spack"}},
    {"HOME", {"spack/opt/spack/*/*/cuda-*", "Spack"}},
    {"HOME", {"spack/opt/spack/*/*/gcc-*", "Spack"}},
    {"EBROOTCUDA", {"", "modules"}},
    {"EBROOTGCC", {"", "modules"}},
    {"EASYBUILD_PREFIX", {"software/CUDA/*", "modules"}},
    {"EASYBUILD_PREFIX", {"software/GCCcore/*", "modules"}},
    {"EASYBUILD_PREFIX", {"software/CMake/*", "modules"}},
}};

// One entry for each real folder, in the order of first mention.
class FolderList {
 public:
  explicit FolderList(const Files& files) : files_(files) {}

  void add(const Path& folder, const Provenance& provenance) {
    const auto real = files_.real_path(folder);
    if (!real) return;
    const auto [entry, is_new] = index_.try_emplace(*real, places_.size());
    if (is_new) places_.push_back({*real, {}});
    places_[entry->second].provenance.merge(provenance);
  }

  void add_prefixes(const Path& base, const Pattern& pattern) {
    for (const Path& prefix : glob(files_, base, pattern.prefix)) add(prefix / "bin", {{std::string(pattern.source)}});
  }

  const Places& places() const { return places_; }

 private:
  const Files& files_;
  Places places_;
  std::map<Path, std::size_t> index_;
};

void add_conda_environments(const Host& host, FolderList& folders) {
  const Path list = host.path(host.environment.get("HOME")) / ".conda/environments.txt";
  const std::string text = read_text(host.files, list).value_or("");
  for (const std::string_view line : lines_of(text)) {
    if (!trim(line).empty()) folders.add_prefixes(host.path(trim(line)), {"", "conda"});
  }
}

// A module tree keeps modules/all/CUDA/12.4.lua beside software/CUDA/12.4.
void add_module_trees(const Host& host, FolderList& folders) {
  for (const Path& modules : host.environment.paths("MODULEPATH")) {
    for (const std::string_view software : {"CUDA/*", "cuda/*", "GCCcore/*", "gcc/*", "CMake/*", "cmake/*"}) {
      const Path tree = host.path(modules.text());
      for (const Path& base : {tree.parent(), tree.parent().parent() / "software"}) {
        folders.add_prefixes(base, {software, "modules"});
      }
    }
  }
}

void add_linux_folders(const Host& host, FolderList& folders) {
  for (const Pattern& pattern : system_prefixes) folders.add_prefixes(host.path("/"), pattern);
  for (const auto& [variable, pattern] : variable_prefixes) {
    const std::string base = host.environment.get(variable);
    if (!base.empty()) folders.add_prefixes(host.path(base), pattern);
  }
  add_conda_environments(host, folders);
  add_module_trees(host, folders);
}

}  // namespace

void Provenance::merge(const Provenance& other) {
  for (const std::string& source : other.found_by) add_once(found_by, source);
  favour = std::min(favour, other.favour);
}

Places program_folders(const Host& host, const Paths& extra_prefixes) {
  FolderList folders(host.files);
  int position = favour::on_path;
  for (const Path& folder : host.environment.paths("PATH")) {
    // A relative entry would run whatever the current folder holds.
    if (folder.is_absolute()) folders.add(folder, {{"PATH"}, position++});
  }

  for (const Path& folder : extra_prefixes) {
    for (const std::string_view layout : {"", "*", "*/root/usr", "cuda/*", "*/*/cuda/*", "Library", "*/Library"}) {
      folders.add_prefixes(folder, {layout, "--search"});
    }
  }

  if (host.is_windows()) {
    for (const Place& place : windows_program_folders(host)) folders.add(place.path, place.provenance);
  } else {
    add_linux_folders(host, folders);
  }

  for (const Path& wheels : wheel_folders(host, folders.places())) folders.add_prefixes(wheels, {"cu*", "wheel"});
  return folders.places();
}

Paths wheel_folders(const Host& host, const Places& program_folders) {
  Paths found;
  const auto add = [&](const Path& base, std::string_view pattern) {
    for (const Path& folder : glob(host.files, base, pattern)) add_once(found, resolve(host.files, folder));
  };
  for (const Place& folder : program_folders) {
    for (const Path& python : glob(host.files, folder.path.parent(), "lib/python3*")) add(python, "*-packages/nvidia");
    // python.exe lies in its prefix, or in Scripts under it.
    for (const Path& prefix : host.is_windows() ? Paths{folder.path, folder.path.parent()} : Paths())
      add(prefix, "Lib/site-packages/nvidia");
  }
  for (const Path& folder : host.environment.paths("PYTHONPATH")) add(host.path(folder.text()), "nvidia");
  return found;
}

Places pinned_places(const Paths& paths) {
  return map_to(paths, [](const Path& path) { return Place{path, {{"requirement"}, favour::pinned}}; });
}

}  // namespace kitprobe
