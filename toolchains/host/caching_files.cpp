#include "toolchains/host/caching_files.h"

#include <algorithm>

namespace kitprobe {

std::optional<Path> CachingFiles::known_real_path(const Path& path) const {
  const std::scoped_lock lock(mutex_);
  const auto known = real_paths_.find(path.text());
  return known == real_paths_.end() ? std::nullopt : known->second;
}

// Most paths that a search resolves are plain files in a directory that it has resolved already.
std::optional<Path> CachingFiles::real_path(const Path& path) const {
  return cached(real_paths_, path, [&] {
    const std::string name = path.name();
    const auto dir = name == "." || name == ".." ? std::nullopt : known_real_path(path.parent());
    auto real = dir && files_.is_surely_no_link(path) ? *dir / name : files_.real_path(path);
    if (real && real->text() != path.text() && !path.is_windows()) cached(real_paths_, *real, [&] { return real; });
    return real;
  });
}

// Copies and sorts only the matches: a directory such as /usr/bin has thousands of names, and is searched many times.
Strings CachingFiles::list_where(const Path& dir, const std::function<bool(std::string_view)>& keep) const {
  Strings matches;
  for (const std::string& name : cached(lists_, dir, [&] { return files_.list_unsorted(dir); })) {
    if (keep(name)) matches.push_back(name);
  }
  std::ranges::sort(matches);
  return matches;
}

}  // namespace kitprobe
