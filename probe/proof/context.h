#pragma once

#include <functional>
#include <string>

#include "probe/cache/cache.h"
#include "toolchains/host/host.h"

namespace kitprobe {

// What every command works with.
struct Context {
  const Host& host;
  const Cache& cache;
  // Says what is being waited for. Safe to call from several threads.
  std::function<void(const std::string&)> progress;

  // Set by a daemon that runs as root. Its host hides other users' programs, and a preset that names files of the
  // project is proved as an unprivileged user, who may see them all.
  const Files* files_for_unprivileged_user = nullptr;

  // A configure or a build may take this many times as long as a probe.
  Seconds build_deadline() const { return host.deadline * 20; }
};

}  // namespace kitprobe
