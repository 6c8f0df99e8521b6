#include <tuple>

#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"
#include "toolchains/host/tool_query.h"
#include "toolchains/libraries/detect.h"

namespace kitprobe {
namespace {

// Where one install keeps its headers and its libraries.
struct LibraryPrefix {
  Path root;
  Paths include_dirs;
  Paths library_dirs;
  Provenance provenance;
  const Toolkit* toolkit = nullptr;
  std::string cuda_release;  // of the subdirectories in which cuDNN's installer keeps one set for each CUDA
};

LibraryPrefix site_at(const Host& host, const Path& prefix, const Provenance& provenance) {
  const std::string triple = host.processor + "-linux-gnu";
  return {prefix,
          {prefix / "include", prefix / "include" / triple},
          {prefix / "lib64", prefix / "lib", prefix / "lib" / triple, prefix / "lib/x64"},
          provenance};
}

std::vector<LibraryPrefix> sites_by_release(const Files& files, const Path& root, const Provenance& provenance) {
  std::vector<LibraryPrefix> sites;
  for (const std::string& release : files.list(root / "include")) {
    if (!Version::parse(release)) continue;
    sites.push_back(
        {root, {root / "include" / release}, {root / "lib" / release / "x64"}, provenance, nullptr, release});
  }
  return sites;
}

std::vector<LibraryPrefix> toolkit_sites(const Host& host, const std::vector<Toolkit>& toolkits) {
  std::vector<LibraryPrefix> sites;
  for (const Toolkit& toolkit : toolkits) {
    if (toolkit.include_dir.empty() || toolkit.library_dir.empty()) continue;
    sites.push_back({toolkit.home(), {toolkit.include_dir}, {toolkit.library_dir}, {{"toolkit"}}, &toolkit});
    if (toolkit.library_prefix.empty()) continue;
    sites.push_back(site_at(host, toolkit.library_prefix, {{"toolkit"}}));
    sites.back().toolkit = &toolkit;
  }
  return sites;
}

std::vector<LibraryPrefix> separate_sites(const Host& host, const Places& program_dirs, const Paths& extra_prefixes) {
  std::vector<LibraryPrefix> sites;
  const auto add = [&](const Paths& prefixes, const Provenance& provenance) {
    for (const Path& prefix : prefixes) {
      if (is_directory(host.files, prefix / "include")) sites.push_back(site_at(host, prefix, provenance));
      if (host.is_windows()) append(sites, sites_by_release(host.files, prefix, provenance));
    }
  };
  for (const LibraryKind& kind : library_kinds()) {
    for (const char* suffix : {"_ROOT", "_HOME", "_PATH"}) {
      const std::string variable = std::string(kind.variable_prefix) + suffix;
      if (!kind.is_part_of_toolkit()) add(prefixes_matching(host, {variable}), {{variable}, priority::hinted});
    }
  }
  for (const Path& dir : extra_prefixes) {
    add({dir}, {{"--search"}, priority::on_path});
    add(glob(host.files, dir, "*"), {{"--search"}, priority::on_path});
  }
  // The system's copy comes before a wheel's, which belongs to its Python.
  std::vector<InstallPattern> of_system;
  if (!host.is_windows()) of_system = {{"", "usr"}, {"", "usr/local"}, {"", "opt/*"}};
  for (const Backend* backend : backends()) append(of_system, backend->places.libraries);
  for (const InstallPattern& pattern : of_system)
    add(prefixes_matching(host, pattern), {{"system"}, priority::on_path + 1});
  for (const Place& dir : program_dirs) add({dir.path.parent()}, {dir.provenance.found_by});
  for (const Backend* backend : backends()) {
    for (const Path& wheels : wheel_dirs(host, program_dirs, backend->places.wheel_package))
      add(glob(host.files, wheels, "*"), {{"wheel"}});
  }
  return sites;
}

Version version_in(const Files& files, const Path& header, const LibraryKind& kind) {
  constexpr std::size_t version_is_within = 32768;
  const std::string text = files.read(header, 0, version_is_within).value_or("");
  const auto part = [&](std::size_t i) { return macro_int(text, kind.version_macros.at(i)); };
  const auto major = part(0);
  return major ? Version{*major, part(1).value_or(0), part(2).value_or(0)} : Version();
}

// Wheels have no unversioned link.
Path link_file(const Files& files, const Paths& dirs, const LibraryKind& kind) {
  const std::string name = fmt::format("lib{}.so", kind.file_stem);
  for (const Path& dir : dirs) {
    if (exists(files, dir / name)) return resolve(files, dir) / name;
    const Paths versioned = glob(files, dir, name + ".*");
    if (!versioned.empty()) return resolve(files, dir) / versioned.front().name();
  }
  return {};
}

// No rule leads from a toolkit's version to these names: CUDA 13 has cublas64_13.dll, but cufft64_12.dll.
Path windows_file(const Files& files, const Paths& dirs, const Strings& patterns) {
  for (const Path& dir : dirs) {
    for (const std::string& pattern : patterns) {
      for (const Path& file : glob(files, dir, pattern)) {
        if (!contains(file.name(), ".alt.")) return file;
      }
    }
  }
  return {};
}

bool find_files(const Files& files, const LibraryPrefix& site, Library& library) {
  if (!site.root.is_windows()) {
    library.file = link_file(files, site.library_dirs, *library.kind);
    return !library.file.empty();
  }
  const std::string stem(library.kind->file_stem);
  const Path bin = site.root / "bin" / site.cuda_release;
  library.file = windows_file(files, site.library_dirs, {stem + ".lib", stem + "_1*.lib"});
  library.dll = windows_file(files, {bin / "x64", bin / "x86_64", bin, site.root / "lib"},
                             {stem + "64_*.dll", stem + "_1*.dll", stem + ".dll"});
  library.cuda_major = int_after(site.cuda_release, "");
  return !library.file.empty() && !library.dll.empty();
}

std::optional<Library> library_at(const Files& files, const LibraryPrefix& site, const LibraryKind& kind) {
  for (const Path& dir : site.include_dirs) {
    Paths headers = glob(files, dir, replace_all(std::string(kind.header), "*", ""));
    if (headers.empty() && site.root.text() == "/usr") headers = glob(files, dir, kind.header);
    if (headers.empty()) continue;
    Library library{&kind, {}, resolve(files, site.root), resolve(files, dir)};
    if (!find_files(files, site, library)) return std::nullopt;
    const bool has_own_version = !kind.version_macros[0].empty();
    library.version = has_own_version ? version_in(files, headers[0], kind) : site.toolkit->version().first(2);
    if (site.toolkit != nullptr) library.toolkit = site.toolkit->root;
    library.provenance = site.provenance;
    return library;
  }
  return std::nullopt;
}

std::optional<int> built_for(const Host& host, const Library& library) {
  const LibraryKind& kind = *library.kind;
  if (kind.built_for_file.empty()) return std::nullopt;
  for (const Path& file : glob(host.files, library.file.parent(), kind.built_for_file)) {
    if (!contains(file.name(), ".so")) continue;
    return parse_int(cached_parse(host, "CUDA version of", {file}, [&] {
      std::optional<int> major;
      search_file(host.files, file, kind.built_for_marker,
                  [&](std::string_view rest) { return (major = int_after(rest, "")).has_value(); });
      return major ? std::to_string(*major) : "";
    }));
  }
  return std::nullopt;
}

// Best first.
std::vector<Library> copies_of(const Host& host, const LibraryKind& kind, const std::vector<LibraryPrefix>& sites,
                               bool is_wanted) {
  std::vector<Library> copies;
  for (const LibraryPrefix& site : sites) {
    if (kind.is_part_of_toolkit() && site.toolkit == nullptr) continue;
    auto library = library_at(host.files, site, kind);
    if (!library) continue;
    Library* known =
        first_where(copies, [&](const Library& other) { return same_file(host.files, other.file, library->file); });
    if (known == nullptr) {
      if (is_wanted && !library->cuda_major) library->cuda_major = built_for(host, *library);
      known = &copies.emplace_back(*library);
    }
    known->provenance.merge(library->provenance);
  }
  std::ranges::stable_sort(copies, [](const Library& a, const Library& b) {
    return std::tie(a.provenance.priority, b.version) < std::tie(b.provenance.priority, a.version);
  });
  return copies;
}

}  // namespace

// A new kind needs its twin in kernels/libraries/load.cpp.
const std::vector<LibraryKind>& library_kinds() {
  static const std::vector<LibraryKind> all = [] {
    std::vector<LibraryKind> kinds;
    for (const Backend* backend : backends()) append(kinds, backend->libraries);
    kinds.push_back({"onednn",
                     "dnnl",
                     {{"libdnnl-dev", "onednn-devel", "onednn-devel", "onednn", "onednn"}},
                     "oneapi/dnnl/dnnl_version.h",
                     {"DNNL_VERSION_MAJOR", "DNNL_VERSION_MINOR", "DNNL_VERSION_PATCH"},
                     "DNNL"});
    return kinds;
  }();
  return all;
}

const LibraryKind* find_library_kind(std::string_view name) {
  return first_where(library_kinds(), [&](const LibraryKind& kind) { return kind.name == name; });
}

std::vector<Library> detect_libraries(const Host& host, const Places& program_dirs, const Paths& extra_prefixes,
                                      const std::vector<Toolkit>& toolkits, const Strings& wanted) {
  std::vector<LibraryPrefix> sites = toolkit_sites(host, toolkits);
  append(sites, separate_sites(host, program_dirs, extra_prefixes));

  const auto& kinds = library_kinds();
  std::vector<std::vector<Library>> by_kind(kinds.size());
  in_parallel(kinds.size(), host.jobs,
              [&](std::size_t at) { by_kind[at] = copies_of(host, kinds[at], sites, has(wanted, kinds[at].name)); });
  std::vector<Library> libraries;
  for (const std::vector<Library>& copies : by_kind) append(libraries, copies);
  return libraries;
}

}  // namespace kitprobe
