#pragma once

#include <functional>
#include <memory>
#include <set>

#include "toolchains/base/path.h"

namespace kitprobe {

struct WatchedPaths {
  std::set<Path> paths;   // whether or not they exist
  std::set<Path> listed;  // directories in which any name matters
};

// Reports changes to files. It may report a change that did not happen, and it misses those that another machine makes
// on a network file system, so the caller must also poll.
class Watcher {
 public:
  Watcher();
  ~Watcher();
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  // Replaces what is watched. Safe to call while another thread is in run().
  void watch(const WatchedPaths& watched_paths);
  [[noreturn]] void run(const std::function<void()>& on_change);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kitprobe
