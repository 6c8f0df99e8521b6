#pragma once

#include <functional>

#include "probe/daemon/access.h"
#include "probe/daemon/snapshot.h"

namespace kitprobe {

struct Routes {
  const Host& host;
  const Access& access;
  SnapshotPointer snapshot;
  std::function<void()> request_proof;

  HttpResponse answer(const HttpRequest& request) const;
};

// Whether its answer is in memory. The others look at files or take a lock, and must not hold up the server's thread.
bool is_answered_at_once(const HttpRequest& request);

}  // namespace kitprobe
