// A daemon that runs as root must not run what another user could have put in its way.
#pragma once

#include <mutex>
#include <set>

#include "toolchains/base/finding.h"
#include "toolchains/host/host.h"

namespace kitprobe {

// For root, it hides each program and shared library that another user could replace. So such a tool joins no kit,
// and neither kitprobe nor CMake runs it. For any other user it changes nothing.
class TrustedFiles : public Files {
 public:
  explicit TrustedFiles(const Files& files) : files_(files) {}

  std::optional<FileInfo> info(const Path& path) const override;
  std::optional<Path> real_path(const Path& path) const override { return files_.real_path(path); }
  Strings list(const Path& dir) const override { return files_.list(dir); }
  std::optional<std::string> read(const Path& file, std::uint64_t offset, std::size_t count) const override {
    return files_.read(file, offset, count);
  }

  // Without such directories in the lists through which tools find other tools and libraries.
  Environment without_open_dirs(Environment environment) const;
  // Stops the command if this file, which can name programs to run, is open to others.
  void require_closed(const Path& file) const;

  // One for each place that made it hide something.
  Findings findings() const;

 private:
  bool is_open(const Path& path) const;

  const Files& files_;
  mutable std::mutex mutex_;
  mutable std::set<Path> open_places_;
};

}  // namespace kitprobe
