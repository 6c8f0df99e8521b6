#include "toolchains/libraries/detect.h"

#include <tuple>

#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/host/tool_query.h"
#include "toolchains/platforms/installs.h"
#include "toolchains/platforms/prefixes.h"

namespace kitprobe {
namespace {

// Where one install keeps its headers and its libraries.
struct Layout {
  Path root;
  Paths include_dirs;
  Paths library_dirs;
  Provenance provenance;
  const Toolkit* toolkit = nullptr;
  std::string cuda_release;  // cuDNN's Windows installer has a subdirectory for each CUDA release
};

Layout standard_layout(const Host& host, const Path& prefix, const Provenance& provenance) {
  const std::string triple = host.processor + "-linux-gnu";
  return {prefix,
          {prefix / "include", prefix / "include" / triple},
          {prefix / "lib64", prefix / "lib", prefix / "lib" / triple, prefix / "lib/x64"},
          provenance};
}

// Nix installs a library's headers in one prefix and its binaries in another, so any of `others` may have those.
Layout split_layout(const Host& host, const Path& prefix, const Provenance& provenance, const Paths& others) {
  Layout layout = standard_layout(host, prefix, provenance);
  for (const Path& other : others) layout.library_dirs.push_back(other / "lib");
  return layout;
}

std::vector<Layout> toolkit_layouts(const Host& host, const std::vector<Toolkit>& toolkits) {
  std::vector<Layout> layouts;
  for (const Toolkit& toolkit : toolkits) {
    if (toolkit.include_dir.empty() || toolkit.library_dir.empty()) continue;
    layouts.push_back({toolkit.home(), {toolkit.include_dir}, {toolkit.library_dir}, {{"toolkit"}}, &toolkit});
    Paths prefixes = toolkit.library_prefixes;
    for (const LibraryKind& kind : toolkit.backend->vendor->libraries)
      prefixes.push_back(kind.own_dir.empty() ? Path() : toolkit.root / kind.own_dir);
    for (const Path& prefix : filtered(prefixes, std::not_fn(&Path::empty)))
      layouts.emplace_back(standard_layout(host, prefix, {{"toolkit"}})).toolkit = &toolkit;
    for (const Path& prefix : toolkit.component_prefixes)
      layouts.emplace_back(split_layout(host, prefix, {{"toolkit"}}, toolkit.component_prefixes)).toolkit = &toolkit;
  }
  return layouts;
}

std::vector<Layout> layouts_in(const Host& host, const Path& root, const Provenance& provenance) {
  std::vector<Layout> layouts;
  if (is_directory(host.files, root / "include")) layouts.push_back(standard_layout(host, root, provenance));
  for (const std::string& release : host.is_windows() ? host.files.list(root / "include") : Strings()) {
    if (!Version::parse(release)) continue;
    layouts.push_back(
        {root, {root / "include" / release}, {root / "lib" / release / "x64"}, provenance, nullptr, release});
  }
  return layouts;
}

std::vector<Layout> standalone_layouts(const Host& host, const Places& program_dirs, const Paths& extra_prefixes) {
  std::vector<Layout> layouts;
  const auto add = [&](const Paths& prefixes, const Provenance& provenance) {
    for (const Path& root : prefixes) append(layouts, layouts_in(host, root, provenance));
  };
  Strings packages;
  for (const LibraryKind& kind : library_kinds()) {
    if (kind.is_part_of_toolkit()) continue;
    packages.emplace_back(kind.name);
    const std::string prefix(kind.variable_prefix);
    for (const std::string& variable :
         {prefix + "_ROOT", prefix + "_HOME", prefix + "_PATH", "EBROOT" + uppercase(kind.name)})
      add(prefixes_matching(host, {variable}), {{variable}, priority::hinted});
  }
  for (const Path& dir : extra_prefixes) {
    add({dir}, {{"--search"}, priority::on_path});
    add(glob(host.files, dir, "*"), {{"--search"}, priority::on_path});
  }
  const Places loaded = loaded_prefixes(host);
  for (const Place& prefix : loaded) {
    if (is_directory(host.files, prefix.path / "include"))
      layouts.push_back(split_layout(host, prefix.path, prefix.provenance, map_to(loaded, &Place::path)));
  }
  // The system's copy comes before a wheel's, which belongs to its Python.
  std::vector<InstallPattern> system_patterns;
  if (!host.is_windows()) system_patterns = {{"", "usr"}, {"", "usr/local"}, {"", "opt/*"}};
  for (const VendorPlaces* vendor : vendor_places()) append(system_patterns, vendor->libraries);
  for (const InstallPattern& pattern : system_patterns)
    add(prefixes_matching(host, pattern), {{"system"}, priority::on_path + 1});
  for (const Place& dir : program_dirs) add({dir.path.parent()}, {dir.provenance.found_by});
  for (const Place& prefix : installed_prefixes(host, extra_prefixes, vendor_places()))
    add({prefix.path}, prefix.provenance);
  for (const Place& prefix : package_prefixes(host, packages)) add({prefix.path}, prefix.provenance);
  for (const VendorPlaces* vendor : vendor_places()) {
    for (const Path& wheels : wheel_dirs(host, program_dirs, vendor->wheel_package))
      add(glob(host.files, wheels, "*"), {{"wheel"}});
  }
  return layouts;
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

// Searches by pattern, since DLL names don't follow the toolkit's version: CUDA 13 has cufft64_12.dll.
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

bool find_binaries(const Files& files, const Layout& layout, Library& library) {
  const bool is_stub = library.is_stub = library.kind->is_stub;
  if (!layout.root.is_windows()) {
    const Paths stub_dirs = map_to(layout.library_dirs, [](const Path& dir) { return dir / "stubs"; });
    library.file = link_file(files, is_stub ? stub_dirs : layout.library_dirs, *library.kind);
    if (library.file.empty() && layout.toolkit != nullptr && layout.toolkit->is_cross) {
      library.file = link_file(files, stub_dirs, *library.kind);
      library.is_stub = true;
    }
    return !library.file.empty();
  }
  const std::string stem(library.kind->file_stem);
  if (is_stub) {
    library.file = windows_file(files, layout.library_dirs, {stem + ".lib", library.name() + ".lib"});
    return !library.file.empty();
  }
  const Path bin = layout.root / "bin" / layout.cuda_release;
  library.file = windows_file(files, layout.library_dirs, {stem + ".lib", stem + "_1*.lib"});
  library.dll = windows_file(files, {bin / "x64", bin / "x86_64", bin, layout.root / "lib", layout.root / "lib64"},
                             {stem + "64_*.dll", stem + "_1*.dll", stem + ".dll"});
  library.cuda_major = int_after(layout.cuda_release, "");
  return !library.file.empty() && !library.dll.empty();
}

std::optional<Library> library_at(const Files& files, const Layout& layout, const LibraryKind& kind) {
  for (const Path& dir : layout.include_dirs) {
    const Path usual = dir / replace_all(std::string(kind.header), "*", "");
    Paths headers = exists(files, usual) ? Paths{usual} : Paths();
    if (headers.empty() && layout.root.text() == "/usr") headers = glob(files, dir, kind.header);
    if (headers.empty()) continue;
    Library library{&kind, {}, resolve(files, layout.root), resolve(files, dir)};
    if (!find_binaries(files, layout, library)) return std::nullopt;
    const bool has_own_version = !kind.version_macros[0].empty();
    library.version = has_own_version ? version_in(files, headers[0], kind) : layout.toolkit->release();
    if (layout.toolkit != nullptr) library.toolkit = layout.toolkit->root;
    library.provenance = layout.provenance;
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
std::vector<Library> copies_of(const Host& host, const LibraryKind& kind, const std::vector<Layout>& layouts,
                               bool is_wanted) {
  std::vector<Library> copies;
  for (const Layout& layout : layouts) {
    if (kind.is_part_of_toolkit() && layout.toolkit == nullptr) continue;
    auto library = library_at(host.files, layout, kind);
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

// A new library also needs a check in kernels/libraries/load.cpp.
const std::vector<LibraryKind>& library_kinds() {
  static const std::vector<LibraryKind> all = [] {
    std::vector<LibraryKind> kinds;
    for (const Vendor* vendor : vendors()) append(kinds, vendor->libraries);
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
  std::vector<Layout> layouts = toolkit_layouts(host, toolkits);
  append(layouts, standalone_layouts(host, program_dirs, extra_prefixes));
  for (Layout& layout : layouts)
    std::erase_if(layout.include_dirs, [&](const Path& dir) { return !is_directory(host.files, dir); });

  std::vector<Library> libraries;
  for (const LibraryKind& kind : library_kinds())
    append(libraries, copies_of(host, kind, layouts, has(wanted, kind.name)));
  return libraries;
}

}  // namespace kitprobe
