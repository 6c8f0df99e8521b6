// Every variable by which a build is held to a kit. The preset, the toolchain file and its script all render these.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "toolchains/backends/backend.h"

namespace kitprobe {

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

// The value of CMake's -T for a kit with a Visual Studio generator. Nothing where MSBuild has no files for its toolkit.
std::optional<std::string> generator_toolset(const Kit& kit);

// Empty for a kit with no toolkit.
ToolkitSettings toolkit_settings(const Kit& kit);

// For an extension that the kit's PyTorch or PaddlePaddle loads: the macros that every source must have, as NAME or
// NAME=VALUE, and the directories of the headers that those bring in.
Strings framework_definitions(const Kit& kit);
Paths framework_include_dirs(const Kit& kit);

}  // namespace kitprobe
