#include "probe/experiments/packages.h"

#include <map>
#include <set>
#include <utility>

#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

using State = PackagedFile::State;

struct Entry {
  std::string_view name;  // from the package's root
  std::optional<int> size;
  std::string_view md5;
};
using Entries = std::vector<Entry>;

std::string_view last_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

Entries read_md5sums(std::string_view text) {
  return map_to(lines_of(text), [](std::string_view line) {
    return Entry{after(line, "  ").value_or(""), std::nullopt, before(line, " ")};
  });
}

// Its lines are "name,hash,size".
Entries read_wheel_record(std::string_view text) {
  return map_to(lines_of(text), [](std::string_view line) {
    return Entry{before(line, ","), parse_int(trim(line.substr(line.rfind(',') + 1)))};
  });
}

// Searched and not parsed, since a large environment has a hundred megabytes of these.
Entries read_conda_meta(std::string_view text) {
  Entries entries;
  for (auto rest = after(text, R"("_path": ")"); rest; rest = after(*rest, R"("_path": ")")) {
    const std::string_view fields = before(*rest, "}");
    // Where it wrote the prefix into a file, micromamba records only that the digest has changed.
    const auto in_prefix = after(fields, R"("sha256_in_prefix": ")");
    const bool is_rewritten =
        contains(fields, "prefix_placeholder") ||
        (in_prefix && !contains(fields, R"("sha256": ")" + std::string(before(*in_prefix, "\""))));
    const bool is_as_packed = contains(fields, "\"hardlink\"") && !is_rewritten;
    entries.push_back({before(fields, "\""), is_as_packed ? int_after(fields, "\"size_in_bytes\":") : std::nullopt});
  }
  return entries;
}

struct Manifest {
  Path root;
  Path file;
  std::string package;
  Entries (*read)(std::string_view);
};

// Those of every package manager that has its root above one of the files.
std::vector<Manifest> manifests_above(const Files& files, const Paths& used) {
  std::set<Path> roots;
  for (Path dir : used) {
    while (dir != dir.parent() && roots.insert(dir.parent()).second) dir = dir.parent();
  }
  std::vector<Manifest> manifests;
  for (const Path& root : roots) {
    for (const Path& file : glob(files, root, "conda-meta/*.json"))
      manifests.push_back({root, file, std::string(before(file.name(), ".json")), read_conda_meta});
    for (const Path& file : root.name().ends_with("-packages") ? glob(files, root, "*.dist-info/RECORD") : Paths())
      manifests.push_back({root, file, std::string(before(file.parent().name(), ".dist-info")), read_wheel_record});
    for (const Path& file : glob(files, root, "var/lib/dpkg/info/*.md5sums"))
      manifests.push_back({root, file, std::string(before(before(file.name(), ".md5sums"), ":")), read_md5sums});
  }
  return manifests;
}

// dpkg records no sizes. Where it is installed, md5sum is too.
void mark_changed(const Host& host, const std::map<std::size_t, std::string>& recorded_md5,
                  std::vector<PackagedFile>& found) {
  if (recorded_md5.empty()) return;
  const Outcome outcome = host.processes.run(
      {.program = host.path("/usr/bin/md5sum"),
       .arguments = map_to(recorded_md5, [&](const auto& one) { return found[one.first].path.text(); }),
       .deadline = host.deadline});
  std::map<Path, std::string_view> sums;
  for (const Entry& entry : read_md5sums(outcome.out)) sums[host.path(entry.name)] = entry.md5;
  for (const auto& [index, md5] : recorded_md5) {
    if (const auto sum = sums.find(found[index].path); sum != sums.end() && sum->second != md5)
      found[index].state = State::changed;
  }
}

// Two packages may have the same file, and then the later one's is installed.
std::vector<PackagedFile> best_of_each(std::vector<PackagedFile> found) {
  std::ranges::stable_sort(found, {}, &PackagedFile::state);
  std::set<Path> seen;
  std::vector<PackagedFile> once;
  for (const PackagedFile& file : found) {
    if (seen.insert(file.path).second) once.push_back(file);
  }
  return once;
}

}  // namespace

std::vector<PackagedFile> check_against_packages(const Host& host, const Paths& used,
                                                 const std::function<bool(std::string_view name)>& is_sought) {
  const Files& files = host.files;
  std::multimap<std::string, Path, std::less<>> used_by_name;
  for (const Path& file : used) used_by_name.emplace(file.name(), file);
  const auto is_used = [&](const Path& root, std::string_view name) {
    const auto [first, last] = used_by_name.equal_range(last_name(name));
    return std::any_of(first, last,
                       [&](const auto& one) { return resolve(files, (root / name).parent()) == one.second.parent(); });
  };

  const Paths used_dirs = map_to(used, &Path::parent);

  std::vector<PackagedFile> found;
  std::map<std::size_t, std::string> recorded_md5;  // by index into `found`
  for (const Manifest& manifest : manifests_above(files, used)) {
    const std::string text = read_or_empty(files, manifest.file);
    const Entries entries = manifest.read(text);
    const bool is_needed =
        std::ranges::any_of(entries, [&](const Entry& one) { return is_used(manifest.root, one.name); });
    for (const Entry& entry : entries) {
      if (is_sought(last_name(entry.name))) {
        const Path file = manifest.root / entry.name;
        if (!exists(files, file) && (is_needed || has(used_dirs, resolve(files, file.parent()))))
          found.push_back({file, manifest.package, State::missing});
      }
      if (!is_needed || !is_used(manifest.root, entry.name)) continue;
      const Path file = resolve(files, manifest.root / entry.name);
      const bool differs = entry.size && std::cmp_not_equal(*entry.size, files.info(file).value_or(FileInfo()).size);
      found.push_back({file, manifest.package, differs ? State::changed : State::intact});
      if (!entry.md5.empty()) recorded_md5[found.size() - 1] = entry.md5;
    }
  }
  mark_changed(host, recorded_md5, found);
  return best_of_each(found);
}

}  // namespace kitprobe
