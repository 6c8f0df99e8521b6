// What kitprobe keeps between runs: tools' answers, and builds of the suite. All of it can be deleted at any time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "probe/system/disk.h"
#include "toolchains/host/host.h"

namespace kitprobe {

// A directory for one build, which no other run uses or evicts while this value lives.
struct BuildSlot {
  Path dir;
  std::optional<DirectoryLock> lock;
  std::shared_ptr<TemporaryDirectory> scratch;  // holds the directory where there is no cache
};

class Cache : public ToolCache {
 public:
  // It keeps nothing where it is not `enabled`, or where its directory cannot be had or belongs to another user.
  Cache(const Files& files, const Environment& environment, const Path& working_dir, bool enabled);

  std::optional<Outcome> look_up(const std::string& query) const override;
  void store(const std::string& query, const Outcome& answer, const Paths& dependencies) const override;

  // Empty where nothing is kept.
  const Path& dir() const { return dir_; }

  // For the few files that are never evicted. With no cache, it lies in the temporary directory.
  Path persistent_dir() const;

  // Waits while another run has the same slot.
  BuildSlot slot_for(const std::string& key) const;

  // Removes what was used least lately, until the rest is within the size limit.
  void trim() const;

 private:
  Path lock_dir(const std::string& key) const;

  const Files& files_;
  Path dir_;  // empty where nothing is kept
  std::uint64_t limit_bytes_;
};

}  // namespace kitprobe
