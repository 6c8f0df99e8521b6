// Every variable by which a build is held to a kit. The preset, the toolchain file and its script all render these.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "toolchains/model/kit.h"

namespace kitprobe {

struct Setting {
  enum class Mode : std::uint8_t {
    assign,
    prepend_path,  // in front of a list such as PATH
    append_flag,   // behind what the variable holds, after a space
  };

  std::string name;
  std::string value;
  Mode mode = Mode::assign;
};

using Settings = std::vector<Setting>;

// Between the entries of PATH.
std::string list_separator(const Kit& kit);

// The CMake variables that name the kit's tools.
Settings tool_variables(const Kit& kit);

// The CMake variables that find modules and frameworks read in place of those: libraries, and their own architectures.
Settings finder_variables(const Kit& kit);

// What reaches sub-builds and direct calls of the tools, which see no CMake variable. CMAKE_TOOLCHAIN_FILE belongs
// here too, but each renderer has its own way to say where that file is.
Settings kit_environment(const Kit& kit);

// What builds with no preset need beside that: Make, setup.py, and a plain `cmake -B`, which is told the generator
// only where it was asked for or where CMake's default would not do.
Settings direct_build_environment(const Kit& kit, bool generator_was_asked_for);

}  // namespace kitprobe
