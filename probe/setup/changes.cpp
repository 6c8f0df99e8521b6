#include "probe/setup/changes.h"

#include "presets/merge.h"
#include "presets/project.h"
#include "presets/user_files.h"
#include "probe/system/disk.h"
#include "toolchains/host/format.h"
#include "toolchains/host/lists.h"

namespace kitprobe {
namespace {

using Action = FileChange::Action;

FileChange change_of(const Path& file, const std::optional<std::string>& old, const std::optional<std::string>& text) {
  if (old == text) return {file, Action::keep, text.value_or("")};
  if (!text) return {file, Action::remove};
  return {file, old ? Action::update : Action::create, *text};
}

bool is_generated(const Files& files, const Path& file) {
  return files.read(file, 0, generated_mark.size()) == generated_mark;
}

void put(const Path& file, const std::optional<std::string>& text) {
  if (text) {
    make_folders(file.parent());
    replace_file(file, *text);
    return;
  }
  remove_file(file);
  if (file.parent().name() == own_folder_name) remove_if_empty(file.parent());
}

}  // namespace

FileChanges plan_changes(const Files& files, const Catalog& catalog, const Emission& emission) {
  const Path own_folder = catalog.folder / own_folder_name;
  const bool removes = emission.presets.empty();
  GeneratedFiles wanted = emission.files;
  const Path ignore = own_folder / ".gitignore";
  if (!removes && (!exists(files, ignore) || is_generated(files, ignore))) {
    wanted.insert(wanted.begin(), {ignore.name(), fmt::format("{}\n*\n", generated_mark)});
  }

  FileChanges changes;
  for (const GeneratedFile& file : wanted) {
    changes.push_back(change_of(own_folder / file.name, read_user_file(files, own_folder / file.name), file.text));
  }
  auto presets = merge_presets(catalog, emission.presets, uses_conan(files, catalog.folder));
  if (!presets && is_link(catalog.user_file())) presets = "{\n  \"version\": 3\n}\n";  // the link is the user's
  changes.push_back(change_of(catalog.user_file(), catalog.user_text, presets));

  // A toolchain file that a user's preset names by its path has to stay, and its script with it.
  const std::string remaining = presets.value_or("");
  for (const Path& file : glob(files, own_folder, "*")) {
    const std::string stem = file.name().substr(0, file.name().rfind('.'));
    const bool is_named = stem.empty() ? contains(remaining, ".kitprobe/") : contains(remaining, stem + ".cmake");
    if (!is_named && is_generated(files, file)) changes.push_back({file, Action::remove});
  }
  return changes;
}

void apply_changes(const Files& files, const FileChanges& changes, const std::function<void()>& verify) {
  std::vector<std::pair<Path, std::optional<std::string>>> undo;
  try {
    for (const FileChange& change : changes) {
      if (change.action != Action::keep) {
        auto old = read_user_file(files, change.file);
        put(change.file, change.action == Action::remove ? std::nullopt : std::optional(change.text));
        undo.emplace_back(change.file, std::move(old));
      }
      if (change.file.name() == user_presets_name) verify();
    }
  } catch (const Stop&) {
    for (; !undo.empty(); undo.pop_back()) put(undo.back().first, undo.back().second);
    throw;
  }
}

}  // namespace kitprobe
