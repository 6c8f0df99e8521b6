#pragma once

#include <mutex>
#include <set>

#include "probe/system/watcher.h"
#include "toolchains/host/files.h"

namespace kitprobe {

// Notes every path that is asked about, found or not. That is exactly what a scan's answer depends on.
class RecordingFiles : public Files {
 public:
  explicit RecordingFiles(const Files& files) : files_(files) {}

  std::optional<FileInfo> info(const Path& path) const override { return files_.info(noted(path)); }
  std::optional<Path> real_path(const Path& path) const override {
    auto real = files_.real_path(noted(path));
    if (real) noted(*real);
    return real;
  }
  Strings list(const Path& dir) const override {
    const std::scoped_lock lock(mutex_);
    watched_paths_.listed.insert(dir);
    return files_.list(dir);
  }
  std::optional<std::string> read(const Path& file, std::uint64_t offset, std::size_t count) const override {
    return files_.read(noted(file), offset, count);
  }

  WatchedPaths watched_paths() const {
    const std::scoped_lock lock(mutex_);
    return watched_paths_;
  }

 private:
  Path noted(const Path& path) const {
    const std::scoped_lock lock(mutex_);
    watched_paths_.paths.insert(path);
    return path;
  }

  const Files& files_;
  mutable std::mutex mutex_;
  mutable WatchedPaths watched_paths_;
};

}  // namespace kitprobe
