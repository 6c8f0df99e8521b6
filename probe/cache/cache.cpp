#include "probe/cache/cache.h"

#include <algorithm>
#include <span>

#include "probe/system/limits.h"
#include "probe/system/service.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/finding.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/path_characters.h"

namespace kitprobe {
namespace {

// The names include a format version, so that a release never misreads another release's files.
constexpr std::string_view facts_dir = "facts-1";
constexpr std::string_view builds_dir = "builds-1";

constexpr std::string_view kits_dir = "kits-1";
constexpr int default_limit_mb = 1024;
constexpr std::size_t key_digits = 16;

Path configured_dir(const Environment& environment, const Path& working_dir) {
  if (const std::string own = environment.get("KITPROBE_CACHE_DIR"); !own.empty()) return working_dir / own;
  if (working_dir.is_windows()) return Path(environment.get("LOCALAPPDATA")) / "kitprobe";
  if (const Path base(environment.get("XDG_CACHE_HOME")); base.is_absolute()) return base / "kitprobe";
  if (const Path home(environment.get("HOME")); home.is_absolute()) return home / ".cache/kitprobe";
  return {};
}

std::uint64_t configured_limit(const Environment& environment) {
  const std::string text(trim(environment.get("KITPROBE_CACHE_LIMIT_MB")));
  const int megabytes = text.empty() ? default_limit_mb : parse_int(text).value_or(-1);
  if (megabytes < 0) {
    throw Stop({Code::usage, fmt::format("KITPROBE_CACHE_LIMIT_MB is \"{}\", which is not a size.", text), "",
                "Write a whole number of megabytes, such as 500."});
  }
  return static_cast<std::uint64_t>(megabytes) << 20U;
}

// A weak hash is enough, since the file holds the whole query.
std::string file_name_of(const std::string& query) {
  return fmt::format("{:0{}x}", std::hash<std::string>()(query), key_digits);
}

bool is_key(const std::string& name) {
  return name.size() == key_digits && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

Finding nowhere_to_run(const Path& cache, const Path& temporary) {
  return {
      Code::command_not_started, fmt::format("No program can be run from {}, which is mounted noexec.", temporary),
      cache.empty() ? "the cache is off, so the suite is built there"
                    : fmt::format("the cache, {}, is on such a mount too", cache),
      fmt::format("Name a directory that lets programs run with {}.", cache.empty() ? "TMPDIR" : "KITPROBE_CACHE_DIR")};
}

}  // namespace

std::string state_of(const Files& files, const Paths& paths) {
  return quick_digest(join(map_to(paths, [&](const Path& path) { return stamp_of(files, path); }), " "));
}

std::string pack(const Strings& texts) {
  std::string body;
  for (const std::string& text : texts) body += fmt::format("{} {}\n", text.size(), text);
  return quick_digest(body) + "\n" + body;
}

std::optional<Strings> unpack(std::string_view packed) {
  std::string_view body = after(packed, "\n").value_or("");
  if (before(packed, "\n") != quick_digest(body)) return std::nullopt;
  Strings texts;
  while (!body.empty()) {
    const auto size = static_cast<std::size_t>(parse_int(before(body, " ")).value_or(0));
    body = after(body, " ").value_or("");
    if (size >= body.size()) return std::nullopt;
    texts.emplace_back(body.substr(0, size));
    body.remove_prefix(size + 1);
  }
  return texts;
}

Cache::Cache(const Files& files, const Environment& environment, const Path& working_dir, bool enabled)
    : files_(files), limit_bytes_(configured_limit(environment)) {
  const Path dir = configured_dir(environment, working_dir).normal();
  // Programs are run from the cache, so this user must own it. Builds are made in it, so its path must not contain
  // characters that break compilers. One that root made in the home of sudo's caller would be lost to that user.
  if (enabled && dir.is_absolute() && !is_of_sudos_caller(environment, dir) &&
      !check_path_characters(dir, PathRole::build_dir, &default_backend()) && claim_directory(dir / facts_dir) &&
      claim_directory(dir / builds_dir)) {
    dir_ = resolve(files, dir);
  }
}

std::optional<Outcome> Cache::look_up(const std::string& query) const {
  if (dir_.empty()) return std::nullopt;
  const auto fields = unpack(read_text(files_, dir_ / facts_dir / file_name_of(query)).value_or(""));
  if (!fields || fields->size() < 4 || fields->at(0) != query) return std::nullopt;
  const Paths dependencies = map_to(std::span(*fields).subspan(4), [](const std::string& text) { return Path(text); });
  if (fields->at(3) != state_of(files_, dependencies)) return std::nullopt;
  return Outcome{.out = fields->at(1), .err = fields->at(2)};
}

void Cache::store(const std::string& query, const Outcome& answer, const Paths& dependencies) const {
  if (dir_.empty()) return;
  Strings fields{query, answer.out, answer.err, state_of(files_, dependencies)};
  append(fields, map_to(dependencies, &Path::text));
  try {
    write_file(dir_ / facts_dir / file_name_of(query), pack(fields));
  } catch (const Stop&) {  // NOLINT(bugprone-empty-catch): a full disk costs only the time to ask again
  }
}

// Slots share 256 locks that are never removed, since removing a lock races with taking it.
Path Cache::lock_dir(const std::string& key) const {
  Path dir = dir_ / builds_dir / "locks" / key.substr(0, 2);
  make_directories(dir);
  return dir;
}

// Never trimmed, because build directories that were configured under `env` or `exec` refer to its files.
Path Cache::persistent_dir() const {
  if (!dir_.empty() && claim_directory(dir_ / kits_dir)) return dir_ / kits_dir;
  const Path fresh = make_temporary_directory();
  const Path own = fresh.parent() / fmt::format("kitprobe-kits-{}", ordinary_user_id().value_or(0));
  const bool is_ours = !is_link(own) && claim_directory(own);
  if (is_ours) remove_if_empty(fresh);
  return is_ours ? own : fresh;
}

BuildSlot Cache::slot_for(const std::string& key) const {
  if (dir_.empty() || !allows_programs(dir_)) {
    const auto scratch = std::make_shared<TemporaryDirectory>();
    if (!allows_programs(scratch->path())) throw Stop(nowhere_to_run(dir_, scratch->path().parent()));
    return {.dir = resolve(files_, scratch->path()) / "slot", .scratch = scratch};
  }
  const std::string name = digest({key}, key_digits);
  BuildSlot slot{.dir = dir_ / builds_dir / name, .lock = DirectoryLock(lock_dir(name))};
  touch(slot.dir);
  return slot;
}

void Cache::trim() const {
  if (dir_.empty()) return;
  std::vector<std::pair<std::optional<WallTime>, Path>> entries;
  for (const std::string_view kind : {facts_dir, builds_dir}) {
    for (const std::string& name : files_.list(dir_ / kind)) {
      const Path entry = dir_ / kind / name;
      const bool is_temporary = name.starts_with('.') && is_key(name.substr(1, key_digits));  // left by a killed run
      if (is_key(name) || is_temporary) entries.emplace_back(change_time(entry), entry);
    }
  }
  std::ranges::sort(entries, std::greater());

  std::uint64_t total = 0;
  for (const auto& [time, entry] : entries) {
    const FileInfo info = files_.info(entry).value_or(FileInfo());
    total += info.is_directory ? tree_size(entry) : info.size;
    if (total <= limit_bytes_) continue;
    const auto unused = info.is_directory ? DirectoryLock::try_lock(lock_dir(entry.name())) : std::nullopt;
    if (!info.is_directory || unused) remove_tree(entry);
  }
}

}  // namespace kitprobe
