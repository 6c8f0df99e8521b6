#include "toolchains/backends/roots.h"

namespace kitprobe {

Places find_roots(const Host& host, const ToolkitSearch& search, const RootHints& hints) {
  if (host.is_windows()) return {};
  Places roots;
  const auto add = [&](const Path& dir, const Provenance& provenance) {
    const auto is_there = [&](const std::string& landmark) { return exists(host.files, dir / landmark); };
    if (is_directory(host.files, dir) && std::ranges::any_of(hints.landmarks, is_there))
      add_or_merge(roots, {resolve(host.files, dir), provenance}, &Place::path);
  };
  for (const Place& pin : pinned_places(search.pinned)) add(pin.path, pin.provenance);
  for (int position = priority::hinted; const std::string& variable : hints.variables) {
    for (const Path& dir : prefixes_matching(host, {variable})) add(dir, {{variable}, position++});
  }
  // The directories were listed for their compilers already, so this reads nothing more.
  for (const Place& dir : search.program_dirs) {
    const auto is_its_program = [&](std::string_view name) { return has(hints.programs, name); };
    if (!hints.programs.empty() && !host.files.list_where(dir.path, is_its_program).empty())
      add(dir.path.parent(), dir.provenance);
  }
  for (const Path& prefix : search.prefixes) {
    add(prefix, {{"--search"}});
    for (const Path& dir : glob(host.files, prefix, "*")) add(dir, {{"--search"}});
  }
  for (const InstallPattern& pattern : hints.usual) {
    for (const Path& dir : prefixes_matching(host, pattern)) add(dir, {{std::string(pattern.source)}});
  }
  return roots;
}

bool is_root_or_compiler(const Host& host, const Toolkit& toolkit, const Path& path) {
  return std::ranges::any_of(Paths{toolkit.root, toolkit.root / "bin", toolkit.compiler},
                             [&](const Path& own) { return !own.empty() && same_file(host.files, own, path); });
}

}  // namespace kitprobe
