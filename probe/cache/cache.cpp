#include "probe/cache/cache.h"

#include <algorithm>
#include <span>

#include "probe/cache/stamps.h"
#include "probe/system/service.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/finding.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/path_characters.h"

namespace kitprobe {
namespace {

// Their names carry the format, so a release that changes one never misreads another's.
constexpr std::string_view facts_folder = "facts-1";
constexpr std::string_view builds_folder = "builds-1";

constexpr std::string_view kits_folder = "kits-1";
constexpr int default_limit_mb = 1024;
constexpr std::size_t key_digits = 16;

Path configured_folder(const Environment& environment, const Path& working_folder) {
  if (const std::string own = environment.get("KITPROBE_CACHE_DIR"); !own.empty()) return working_folder / own;
  if (working_folder.is_windows()) return Path(environment.get("LOCALAPPDATA")) / "kitprobe";
  if (const Path base(environment.get("XDG_CACHE_HOME")); base.is_absolute()) return base / "kitprobe";
  if (const Path home(environment.get("HOME")); home.is_absolute()) return home / ".cache/kitprobe";
  return {};
}

std::uint64_t configured_limit(const Environment& environment) {
  const std::string text(trim(environment.get("KITPROBE_CACHE_LIMIT_MB")));
  const int megabytes = text.empty() ? default_limit_mb : parse_int(text).value_or(-1);
  if (megabytes < 0) {
    throw Stop({Code::usage, fmt::format("KITPROBE_CACHE_LIMIT_MB is \"{}\", which is no size.", text), "",
                "Write a whole number of megabytes, such as 500."});
  }
  return static_cast<std::uint64_t>(megabytes) << 20U;
}

bool is_key(const std::string& name) {
  return name.size() == key_digits && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace

Cache::Cache(const Files& files, const Environment& environment, const Path& working_folder, bool enabled)
    : files_(files), limit_bytes_(configured_limit(environment)) {
  const Path folder = configured_folder(environment, working_folder).normal();
  // Programs are run from the cache, so it must be this user's own. Builds are made in it, so its path must suit
  // compilers.
  if (enabled && folder.is_absolute() && !check_path_characters(folder, PathRole::build_folder, &default_backend()) &&
      claim_folder(folder / facts_folder) && claim_folder(folder / builds_folder)) {
    folder_ = resolve(files, folder);
  }
}

std::optional<Outcome> Cache::recall(const std::string& question) const {
  if (folder_.empty()) return std::nullopt;
  const auto fields = unpack(read_text(files_, folder_ / facts_folder / digest({question}, key_digits)).value_or(""));
  if (!fields || fields->size() < 4 || fields->at(0) != question) return std::nullopt;
  const Paths witnesses = map_to(std::span(*fields).subspan(4), [](const std::string& text) { return Path(text); });
  if (fields->at(3) != state_of(files_, witnesses)) return std::nullopt;
  return Outcome{.out = fields->at(1), .err = fields->at(2)};
}

void Cache::remember(const std::string& question, const Outcome& answer, const Paths& witnesses) const {
  if (folder_.empty()) return;
  Strings fields{question, answer.out, answer.err, state_of(files_, witnesses)};
  append(fields, map_to(witnesses, &Path::text));
  try {
    write_file(folder_ / facts_folder / digest({question}, key_digits), pack(fields));
  } catch (const Stop&) {  // NOLINT(bugprone-empty-catch): a full disk costs only the time to ask again
  }
}

// Slots share 256 locks that are never removed, since removing a lock races with taking it.
Path Cache::lock_folder(const std::string& key) const {
  Path folder = folder_ / builds_folder / "locks" / key.substr(0, 2);
  make_folders(folder);
  return folder;
}

Path Cache::lasting_folder() const {
  if (!folder_.empty() && claim_folder(folder_ / kits_folder)) return folder_ / kits_folder;
  const Path fresh = make_temporary_folder();
  const Path own = fresh.parent() / fmt::format("kitprobe-kits-{}", ordinary_user_id().value_or(0));
  const bool is_ours = !is_link(own) && claim_folder(own);
  if (is_ours) remove_if_empty(fresh);
  return is_ours ? own : fresh;
}

BuildSlot Cache::slot_for(const std::string& key) const {
  if (folder_.empty()) {
    const auto scratch = std::make_shared<ScratchFolder>();
    return {.folder = resolve(files_, scratch->path()) / "slot", .scratch = scratch};
  }
  const std::string name = digest({key}, key_digits);
  BuildSlot slot{.folder = folder_ / builds_folder / name, .lock = FolderLock(lock_folder(name))};
  touch(slot.folder);
  return slot;
}

void Cache::trim() const {
  if (folder_.empty()) return;
  std::vector<std::pair<std::optional<WallTime>, Path>> entries;
  for (const std::string_view kind : {facts_folder, builds_folder}) {
    for (const std::string& name : files_.list(folder_ / kind)) {
      const Path entry = folder_ / kind / name;
      const bool is_draft = name.starts_with('.') && is_key(name.substr(1, key_digits));  // a killed run leaves one
      if (is_key(name) || is_draft) entries.emplace_back(change_time(entry), entry);
    }
  }
  std::ranges::sort(entries, std::greater());

  std::uint64_t total = 0;
  for (const auto& [time, entry] : entries) {
    const FileInfo info = files_.info(entry).value_or(FileInfo());
    total += info.is_folder ? tree_size(entry) : info.size;
    if (total <= limit_bytes_) continue;
    const auto unused = info.is_folder ? FolderLock::try_lock(lock_folder(entry.name())) : std::nullopt;
    if (!info.is_folder || unused) remove_tree(entry);
  }
}

}  // namespace kitprobe
