// What setup does to a project's directory.
#pragma once

#include <functional>
#include <vector>

#include "presets/emit.h"

namespace kitprobe {

struct FileChange {
  enum class Action : std::uint8_t { create, update, remove, keep };

  Path file;
  Action action = Action::keep;
  std::string text;
};

using FileChanges = std::vector<FileChange>;

// In the order in which a crash between any two does no harm: new files, then the presets, then old files.
// An emission with no presets plans the removal of all that kitprobe wrote.
FileChanges plan_changes(const Files& files, const PresetCatalog& catalog, const GeneratedPresets& generated);

// `verify` runs once the presets are written. If it or a write stops the command, all is put back as it was.
// The caller holds the project's lock, so the drafts that a killed setup left are removed too.
void apply_changes(const Files& files, const FileChanges& changes, const std::function<void()>& verify);

}  // namespace kitprobe
