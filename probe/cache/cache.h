// What kitprobe keeps between runs: tools' answers, and builds of the suite. All of it can be deleted at any time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "probe/system/disk.h"
#include "toolchains/host/host.h"

namespace kitprobe {

// A folder for one build, which no other run uses or evicts while this value lives.
struct BuildSlot {
  Path folder;
  std::optional<FolderLock> lock;
  std::shared_ptr<ScratchFolder> scratch;  // holds the folder where there is no cache
};

class Cache : public FactCache {
 public:
  // It keeps nothing where it is not `enabled`, or where its folder cannot be had or belongs to another user.
  Cache(const Files& files, const Environment& environment, const Path& working_folder, bool enabled);

  std::optional<Outcome> recall(const std::string& question) const override;
  void remember(const std::string& question, const Outcome& answer, const Paths& witnesses) const override;

  // Empty where nothing is kept.
  const Path& folder() const { return folder_; }

  // For the few files that are never evicted. With no cache, it lies in the temporary folder.
  Path lasting_folder() const;

  // Waits while another run has the same slot.
  BuildSlot slot_for(const std::string& key) const;

  // Removes what was used least lately, until the rest is within the size limit.
  void trim() const;

 private:
  Path lock_folder(const std::string& key) const;

  const Files& files_;
  Path folder_;  // empty where nothing is kept
  std::uint64_t limit_bytes_;
};

}  // namespace kitprobe
