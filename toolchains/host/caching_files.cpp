#include "toolchains/host/caching_files.h"

namespace kitprobe {

template <typename Value, typename Look>
Value CachingFiles::look_up(Memory<Value>& memory, const Path& path, Look look) const {
  std::unique_lock lock(mutex_);
  if (const auto known = memory.find(path.text()); known != memory.end()) return known->second;
  lock.unlock();
  Value value = look();
  lock.lock();
  return memory.try_emplace(path.text(), std::move(value)).first->second;
}

std::optional<FileInfo> CachingFiles::info(const Path& path) const {
  return look_up(infos_, path, [&] { return files_.info(path); });
}

std::optional<Path> CachingFiles::real_path(const Path& path) const {
  return look_up(real_paths_, path, [&] { return files_.real_path(path); });
}

Strings CachingFiles::list(const Path& dir) const {
  return look_up(lists_, dir, [&] { return files_.list(dir); });
}

// Only the two bytes that tell a script are asked for often.
std::optional<std::string> CachingFiles::read(const Path& file, std::uint64_t offset, std::size_t count) const {
  const auto look = [&] { return files_.read(file, offset, count); };
  return offset == 0 && count == 2 ? look_up(starts_, file, look) : look();
}

}  // namespace kitprobe
