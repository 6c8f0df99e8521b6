#include "probe/install/store.h"

#include <random>

#include "presets/json.h"
#include "toolchains/base/format.h"
#include "toolchains/platforms/installs.h"

namespace kitprobe {
namespace {

constexpr int manifest_format = 1;
constexpr std::string_view file_list_name = "kitprobe-files.txt";

std::optional<Install> install_at(const Files& files, const Path& dir) try {
  const Path file = dir / install_manifest_name;
  const Json manifest = parse_json_object(read_or_empty(files, file), file);
  // A link to an install, or a copy under another name, is the user's own.
  if (is_link(dir) || text_member(manifest, "name") != dir.name()) return std::nullopt;
  return Install{dir, parse_package_set(manifest, file), text_member(manifest, "request")};
} catch (const Stop&) {
  return std::nullopt;
}

Strings original_files(const Files& files, const Install& install) {
  const std::string list = read_or_empty(files, install.dir / file_list_name);
  return map_to(split(list, "\n"), [](std::string_view name) { return std::string(name); });
}

Strings difference(const Strings& sorted, const Strings& sorted_others) {
  Strings names;
  std::ranges::set_difference(sorted, sorted_others, std::back_inserter(names));
  return names;
}

// micromamba lists every prefix that it makes, and has no setting against that.
void unlist_unfinished(const Host& host, const Path& unfinished) try {
  const Path list = list_of_conda_prefixes(host);
  const std::string text = read_or_empty(host.files, list);
  std::string kept;
  for (const std::string_view line : split(text, "\n")) {
    if (!Path(trim(line)).is_within(unfinished)) kept.append(line).append("\n");
  }
  if (contains(text, unfinished_dir_name) && kept != text) replace_file(list, kept);
} catch (const Stop&) {  // NOLINT(bugprone-empty-catch): conda passes over a prefix that is gone
}

}  // namespace

std::vector<Install> installs_in(const Files& files, const Path& dir) {
  std::vector<Install> installs;
  for (const Path& manifest : glob(files, dir, "*/" + std::string(install_manifest_name))) {
    if (const auto install = install_at(files, manifest.parent())) installs.push_back(*install);
  }
  return installs;
}

bool is_whole(const Files& files, const Install& install) {
  return difference(original_files(files, install), tree_files(install.dir)).empty();
}

InstallStore::InstallStore(const Host& host, const Path& dir, const std::function<void(const std::string&)>& progress)
    : host_(host), dir_(dir) {
  make_directories(dir);
  lock_ = DirectoryLock::try_lock(dir);
  if (!lock_) {
    progress("Waiting for another kitprobe that installs");
    lock_.emplace(dir);
  }
  remove_unfinished();
}

void InstallStore::remove_unfinished() const {
  remove_tree(dir_ / unfinished_dir_name);
  unlist_unfinished(host_, dir_ / unfinished_dir_name);
}

void InstallStore::with_unfinished_dir(const std::function<void(const Path&)>& work) const {
  // Its name is unique, since a network file system may not keep two machines apart by a lock.
  const Path own = dir_ / unfinished_dir_name / fmt::format("{:08x}", std::random_device()());
  const OnInterrupt on_interrupt([&] { remove_unfinished(); });
  try {
    make_directories(own);
    work(own);
  } catch (...) {
    remove_unfinished();
    throw;
  }
  remove_unfinished();
}

void InstallStore::add(Install install, const std::function<ExactPackages(const InstallPlaces&)>& fill) const {
  with_unfinished_dir([&](const Path& work) {
    const InstallPlaces places{work / "prefix", install.dir, work / "scratch"};
    make_directories(places.scratch);
    install.packages.packages = fill(places);
    std::ranges::sort(install.packages.packages, {}, &ExactPackage::name);

    Json manifest{{"format", manifest_format}, {"name", install.name()}, {"request", install.request}};
    manifest.update(to_json(install.packages));
    const auto uninterrupted = defer_interrupts();  // which would be deleting the files
    write_file(places.prefix / file_list_name, join(tree_files(places.prefix), "\n") + "\n");
    write_file(places.prefix / install_manifest_name, indented_text(manifest) + "\n");
    move_directory(places.prefix, install.dir);
  });
}

void InstallStore::remove(const Install& install) const {
  Strings added = difference(tree_files(install.dir), original_files(host_.files, install));
  std::erase_if(added, [](const std::string& name) {
    return name == file_list_name || name == install_manifest_name || contains(name, "__pycache__/");
  });
  if (!added.empty()) {
    throw Stop({Code::usage,
                fmt::format("{} holds files that kitprobe did not install, and is not removed.", install.dir),
                excerpt(join(added, ", ")), "Move them away, or delete the directory yourself."});
  }
  with_unfinished_dir([&](const Path& work) { move_directory(install.dir, work / "removed"); });
}

}  // namespace kitprobe
