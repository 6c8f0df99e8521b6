#include "probe/daemon/trusted_files.h"

#include "probe/system/service.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

Finding open_place(const Path& place) {
  return {Code::untrusted_folder,
          fmt::format("Other users can write {}, so as root the daemon runs nothing from it.", place),
          "it belongs to another user, or its mode lets others write",
          "Give it to root with no write permission for others, or run the daemon as an ordinary user."};
}

}  // namespace

bool TrustedFiles::is_open(const Path& path) const {
  const auto place = place_open_to_others(path);
  const std::scoped_lock lock(mutex_);
  if (place) open_places_.insert(*place);
  return place.has_value();
}

std::optional<FileInfo> TrustedFiles::info(const Path& path) const {
  auto info = files_.info(path);
  const bool holds_code = info && !info->is_directory &&
                          (info->is_executable || contains(path.name(), ".so") || path.name().ends_with(".a"));
  return holds_code && is_open(path) ? std::nullopt : info;
}

Environment TrustedFiles::without_open_dirs(Environment environment) const {
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "COMPILER_PATH", "CPATH"}) {
    Paths dirs = environment.paths(name);
    const auto removed = std::erase_if(dirs, [&](const Path& dir) {
      return exists(files_, dir) ? is_open(dir) : place_open_to_others(dir).has_value();  // others could make it
    });
    if (removed > 0) environment.set(name, join(map_to(dirs, &Path::text), environment.list_separator()));
    if (removed > 0 && dirs.empty()) environment.unset(name);
  }
  return environment;
}

void TrustedFiles::require_closed(const Path& file) const {
  if (const auto place = place_open_to_others(file); place && exists(files_, file)) {
    Finding finding = open_place(*place).causing(Exit::usage);
    finding.message = fmt::format("Other users can change {}, so as root the daemon does not follow it.", file);
    throw Stop(finding);
  }
}

Findings TrustedFiles::findings() const {
  const std::scoped_lock lock(mutex_);
  return map_to(open_places_, open_place);
}

}  // namespace kitprobe
