// One reading of a project's CMake files, with a made-up kit, and what it showed.
#pragma once

#include "presets/listfile/reader.h"
#include "probe/config/assumed_kit.h"
#include "probe/config/needs.h"

namespace kitprobe {

// How far the project gets toward compiling for the GPU.
enum class GpuUse : std::uint8_t { none, finds_toolkit, enables_language, has_sources };

// A variable that a user could set: one in the cache, or one that the project reads and never sets.
struct ProjectVariable {
  std::string name;
  listfile::Place place;
  bool is_declared = false;
  std::string value;
  std::string help;
  Strings choices;
};

// The architectures that the project's targets get.
struct ArchitectureFacts {
  Architectures known;
  bool has_unknown = false;  // such as `native`, or what a program detects
  listfile::Place place;     // that last set them
};

struct ProjectFacts {
  GpuUse gpu_use = GpuUse::none;
  GpuUse certain_gpu_use = GpuUse::none;
  std::vector<ProjectVariable> variables;
  ArchitectureFacts architectures;
  Needs needs;  // for versions, libraries and the standard
  std::size_t steps = 0;
};

ProjectFacts read_facts(listfile::Sources& sources, const AssumedKit& kit, const Variables& cache,
                        std::size_t most_steps);

}  // namespace kitprobe
