#pragma once

#include <mutex>
#include <unordered_map>

#include "toolchains/host/files.h"

namespace kitprobe {

// Caches file lookups, since a search repeats many of them. The cache is never invalidated, so don't use it where a
// change must be seen, such as around a build.
class CachingFiles : public Files {
 public:
  explicit CachingFiles(const Files& files) : files_(files) {}

  std::optional<FileInfo> info(const Path& path) const override {
    return cached(infos_, path, [&] { return files_.info(path); });
  }
  std::optional<Path> real_path(const Path& path) const override;
  Strings list(const Path& dir) const override {
    return list_where(dir, [](std::string_view) { return true; });
  }
  Strings list_where(const Path& dir, const std::function<bool(std::string_view)>& keep) const override;
  // The only read that is repeated often is is_script's check for "#!".
  std::optional<std::string> read(const Path& file, std::uint64_t offset, std::size_t count) const override {
    const auto load = [&] { return files_.read(file, offset, count); };
    return offset == 0 && count == 2 ? cached(first_bytes_, file, load) : load();
  }

 private:
  template <typename Value>
  using Cache = std::unordered_map<std::string, Value>;

  // Entries are never changed or removed, so the result stays valid without the lock.
  template <typename Value, typename Load>
  const Value& cached(Cache<Value>& cache, const Path& path, Load load) const {
    std::unique_lock lock(mutex_);
    if (const auto known = cache.find(path.text()); known != cache.end()) return known->second;
    lock.unlock();
    Value value = load();
    lock.lock();
    return cache.try_emplace(path.text(), std::move(value)).first->second;
  }

  std::optional<Path> known_real_path(const Path& path) const;

  const Files& files_;
  mutable std::mutex mutex_;
  mutable Cache<std::optional<FileInfo>> infos_;
  mutable Cache<std::optional<Path>> real_paths_;
  mutable Cache<Strings> lists_;
  mutable Cache<std::optional<std::string>> first_bytes_;
};

}  // namespace kitprobe
