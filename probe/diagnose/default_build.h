// What a build that names no tool would take on this machine, and what would go wrong with it. No preset of kitprobe's
// depends on any of this, so nothing here is an error: a fault is a warning, and what only may become one is a note.

#pragma once

#include "toolchains/libraries/loader.h"
#include "toolchains/model/inventory.h"

namespace kitprobe {

// Each is null where such a build would find none.
struct PlainBuild {
  const Toolkit* toolkit = nullptr;
  Path nvcc;  // as it would be called
  const Compiler* compiler = nullptr;
  const Compiler* host_compiler = nullptr;  // nvcc's
};

PlainBuild plain_build_of(const Host& host, const Inventory& inventory);

Findings judge_plain_build(const Host& host, const Inventory& inventory);

// The driver, the runtime and each library, as its programs would load them.
std::vector<LoadedLibrary> libraries_loaded_by(const Host& host, const Inventory& inventory);

// The parts of judge_plain_build that have files of their own.
Findings judge_loading(const Host& host, const Inventory& inventory, const PlainBuild& build);
Findings judge_windows_shell(const Host& host, const Inventory& inventory, const PlainBuild& build);

}  // namespace kitprobe
