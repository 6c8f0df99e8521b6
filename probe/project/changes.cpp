#include "probe/project/changes.h"

#include "presets/catalog.h"
#include "presets/json.h"
#include "presets/merge.h"
#include "presets/user_files.h"
#include "probe/system/disk.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

using Action = FileChange::Action;

bool is_generated(const Files& files, const Path& file) {
  const std::string start = files.read(file, 0, generated_mark.size() + 2).value_or("");
  return start.starts_with(generated_mark) || start == fmt::format("//{}", generated_mark);
}

// The file that a temporary was meant to replace. A temporary is .NAME.PID-N.tmp, on Windows without the first dot.
std::optional<std::string> target_of_temporary(const Path& file) {
  const std::string name = file.name();
  if (!name.ends_with(".tmp") || (!file.is_windows() && !name.starts_with('.'))) return std::nullopt;
  const std::string stem = name.substr(0, name.rfind('.')).substr(file.is_windows() ? 0 : 1);
  const std::string tag = stem.substr(stem.rfind('.') + 1);
  if (!parse_int(before(tag, "-")) || !parse_int(after(tag, "-").value_or(""))) return std::nullopt;
  return stem.substr(0, stem.rfind('.'));
}

// The project is locked, so any temporary file here was left by a killed setup.
void remove_leftovers(const Files& files, const Path& user_file) {
  const Path own_dir = user_file.parent() / own_dir_name;
  for (const Path& file : glob(files, own_dir, "*.tmp")) {
    if (target_of_temporary(file)) remove_if_file(file);
  }
  remove_if_empty(own_dir);
  const Path target = resolve(files, user_file);
  for (const Path& file : glob(files, target.parent(), "*.tmp")) {
    if (target_of_temporary(file) == target.name()) remove_if_file(file);
  }
}

void require_includes(const PresetCatalog& catalog, const std::string& merged) {
  for (const std::string& include : texts_member(parse_json_object(merged, catalog.user_file()), "include")) {
    if (!has(catalog.missing_includes, include)) continue;
    throw Stop({Code::file_invalid, fmt::format("{} includes {}, which does not exist.", catalog.user_file(), include),
                "CMake refuses every preset until it does",
                "Bring that file back, as with `conan install`, or remove the line."});
  }
}

void put(const Path& file, const std::optional<std::string>& text) {
  if (text) {
    make_directories(file.parent());
    replace_file(file, *text);
  } else {
    remove_file(file);
  }
}

// Only a .clangd that kitprobe wrote is changed or removed.
FileChanges plan_clangd_file(const Files& files, const Path& file, const std::optional<std::string>& text) {
  const bool is_ours = is_generated(files, file) && !is_link(file);
  if (is_ours || (text && !exists(files, file) && !is_link(file)))
    return {change_of(file, read_user_file(files, file), text)};
  if (!text) return {};
  throw Stop({Code::usage, fmt::format("{} is your own, and is not replaced.", file), "`--clangd` asks for kitprobe's",
              "Move it away, and then merge the two. Or keep it, with `--forget clangd` or by leaving the flag out."});
}

}  // namespace

FileChange change_of(const Path& file, const std::optional<std::string>& old, const std::optional<std::string>& text) {
  if (old == text) return {file, Action::keep, text.value_or("")};
  if (!text) return {file, Action::remove};
  return {file, old ? Action::update : Action::create, *text};
}

FileChanges plan_changes(const Files& files, const PresetCatalog& catalog, const GeneratedPresets& generated) {
  const Path own_dir = catalog.dir / own_dir_name;
  const bool removes = generated.presets.empty();
  GeneratedFiles wanted = generated.files;
  if (generated.clangd) append(wanted, generated.clangd->headers);
  const Path ignore = own_dir / ".gitignore";
  if (!removes && (!exists(files, ignore) || is_generated(files, ignore))) {
    wanted.insert(wanted.begin(), {ignore.name(), fmt::format("{}\n*\n", generated_mark)});
  }

  FileChanges changes;
  for (const GeneratedFile& file : wanted) {
    changes.push_back(change_of(own_dir / file.name, read_user_file(files, own_dir / file.name), file.text));
  }
  auto presets = merge_presets(catalog, generated.presets, uses_conan(files, catalog.dir));
  if (presets && !removes) require_includes(catalog, *presets);
  if (!presets && is_link(catalog.user_file())) presets = "{\n  \"version\": 3\n}\n";  // keep the user's link
  changes.push_back(change_of(catalog.user_file(), catalog.user_text, presets));
  append(changes, plan_clangd_file(files, catalog.dir / clangd_file_name,
                                   generated.clangd ? std::optional(generated.clangd->text) : std::nullopt));

  // A toolchain file that a user's preset names by its path has to stay, and its script with it.
  const std::string remaining = presets.value_or("");
  for (const Path& file : glob(files, own_dir, "*")) {
    if (has(map_to(wanted, &GeneratedFile::name), file.name())) continue;
    const std::string stem = file.name().substr(0, file.name().rfind('.'));
    const bool is_named = stem.empty() ? contains(remaining, ".kitprobe/") : contains(remaining, stem + ".cmake");
    if (!is_named && !target_of_temporary(file) && is_generated(files, file)) changes.push_back({file, Action::remove});
  }
  return changes;
}

void apply_changes(const Files& files, const FileChanges& changes, const std::function<void()>& verify) {
  const auto is_user_file = [](const FileChange& change) { return change.file.name() == user_presets_name; };
  const auto tidy = [&] {
    if (const FileChange* presets = first_where(changes, is_user_file)) remove_leftovers(files, presets->file);
  };
  std::vector<std::pair<Path, std::optional<std::string>>> undo;
  tidy();  // leftovers may take disk space that is needed
  try {
    for (const FileChange& change : changes) {
      if (change.action != Action::keep) {
        auto old = read_user_file(files, change.file);
        put(change.file, change.action == Action::remove ? std::nullopt : std::optional(change.text));
        // If a file was created through a link, undoing removes the file and keeps the link.
        undo.emplace_back(change.action == Action::create ? resolve(files, change.file) : change.file, std::move(old));
      }
      if (is_user_file(change)) verify();
    }
  } catch (const Stop&) {
    for (; !undo.empty(); undo.pop_back()) put(undo.back().first, undo.back().second);
    tidy();
    throw;
  }
  tidy();
}

Findings check_against_git(const Host& host, const Path& file) {
  Paths dirs = host.environment.paths("PATH");
  std::erase_if(dirs, std::not_fn(&Path::is_absolute));
  const auto git = find_program(host.files, dirs, "git");
  if (!git) return {};
  const auto status_of = [&](const Strings& query) {
    Strings arguments{"-c", "core.fsmonitor=false"};  // a repository's own setting could name a program to run
    append(arguments, query);
    append(arguments, {"--", file.name()});
    const Outcome outcome = host.processes.run({.program = *git,
                                                .arguments = arguments,
                                                .environment = host.environment,
                                                .dir = file.parent(),
                                                .deadline = host.deadline});
    return outcome.ending == Ending::exited ? outcome.status : -1;
  };

  if (status_of({"ls-files", "--error-unmatch"}) == 0) {
    return {{Code::presets_tracked, fmt::format("git tracks {}, which holds this machine's paths.", file.name()),
             file.text(), fmt::format("Run `git rm --cached {0}`, and add {0} to .gitignore.", file.name())}};
  }
  if (status_of({"check-ignore", "--quiet"}) != 1) return {};
  return {{Code::presets_not_ignored,
           fmt::format("git does not ignore {}, which holds this machine's paths.", file.name()), file.text(),
           "Add it to .gitignore."}};
}

}  // namespace kitprobe
