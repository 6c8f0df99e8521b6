// The changes that setup makes to a project's directory, and whether git would share them.
#pragma once

#include <functional>
#include <vector>

#include "presets/emit.h"
#include "toolchains/base/finding.h"
#include "toolchains/host/host.h"

namespace kitprobe {

struct FileChange {
  enum class Action : std::uint8_t { create, update, remove, keep };

  Path file;
  Action action = Action::keep;
  std::string text;
};

using FileChanges = std::vector<FileChange>;

// From one text to another. Nothing stands for no file.
FileChange change_of(const Path& file, const std::optional<std::string>& old, const std::optional<std::string>& text);

// Ordered so that a crash at any point is harmless: new files, then the presets, then removals. If `generated` has no
// presets, this plans the removal of all that kitprobe wrote.
FileChanges plan_changes(const Files& files, const PresetCatalog& catalog, const GeneratedPresets& generated);

// `verify` runs once the presets are written. If it or a write stops the command, every change is undone. The caller
// must hold the project's lock, since this also removes the temporary files of a killed setup.
void apply_changes(const Files& files, const FileChanges& changes, const std::function<void()>& verify);

// Reports if git tracks or fails to ignore this machine-specific file. Empty outside a repository, or without git.
Findings check_against_git(const Host& host, const Path& file);

}  // namespace kitprobe
