#pragma once

#include <mutex>
#include <unordered_map>

#include "toolchains/host/files.h"

namespace kitprobe {

// Files as they were when they were first asked about. A search asks the same thing many times over. Nothing that waits
// for a build, or that must see a change, may look through this.
class CachingFiles : public Files {
 public:
  explicit CachingFiles(const Files& files) : files_(files) {}

  std::optional<FileInfo> info(const Path& path) const override;
  std::optional<Path> real_path(const Path& path) const override;
  Strings list(const Path& dir) const override;
  std::optional<std::string> read(const Path& file, std::uint64_t offset, std::size_t count) const override;

 private:
  template <typename Value>
  using Memory = std::unordered_map<std::string, Value>;

  template <typename Value, typename Look>
  Value look_up(Memory<Value>& memory, const Path& path, Look look) const;

  const Files& files_;
  mutable std::mutex mutex_;
  mutable Memory<std::optional<FileInfo>> infos_;
  mutable Memory<std::optional<Path>> real_paths_;
  mutable Memory<Strings> lists_;
  mutable Memory<std::optional<std::string>> starts_;
};

}  // namespace kitprobe
