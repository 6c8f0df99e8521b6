// Follows a project's CMake code as a configure would, without running anything and without writing anything. Where a
// condition depends on what only a real run could tell, every branch is followed, and what it does is not certain.
// It does not see code that the project downloads, generates, or runs with cmake_language(EVAL).
#pragma once

#include "presets/listfile/commands.h"
#include "presets/options.h"

namespace kitprobe::listfile {

// A command of the project's, just before it takes effect.
struct Step {
  const std::string& name;
  const Arguments& arguments;
  const State& state;
  bool is_certain = true;
};

// The project stops with an error unless a tool's version meets a condition such as ">=12.9".
struct VersionLimit {
  std::string assumed;  // says which tool
  std::string condition;
  Place place;
  bool is_certain = true;
};

struct Assumptions {
  // CMake code that is read first. It sets what CMake would, and models CMake's own modules. For find_package(Name), a
  // macro `kitprobe_find_name` is called if there is one.
  const Calls& prelude;
  Variables cache;
  Strings versions;  // the starts of the tools' versions in the prelude, which no project would write itself
};

struct Reading {
  std::vector<VersionLimit> limits;
  std::unordered_map<std::string, Place> read_while_unset;
  std::size_t steps = 0;
};

// It ends after `most_steps`, where a command with long arguments counts as several.
Reading read_project(Sources& sources, const Assumptions& assumptions, std::size_t most_steps,
                     const std::function<void(const Step&)>& observe);

}  // namespace kitprobe::listfile
