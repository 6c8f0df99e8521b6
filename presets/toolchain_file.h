// The files that a kit has in DIR/.kitprobe. They do not name DIR, so a project can be moved.
#pragma once

#include <string>
#include <vector>

#include "toolchains/model/kit.h"

namespace kitprobe {

struct GeneratedFile {
  std::string name;
  std::string text;
};

using GeneratedFiles = std::vector<GeneratedFile>;

// Starts each generated file, to distinguish it from files that the user put in the same directory.
constexpr std::string_view generated_mark = "# Written by kitprobe.";

inline const std::string toolchain_variable = "CMAKE_TOOLCHAIN_FILE";

// The cache variable in which a build directory remembers what it was configured with.
constexpr std::string_view build_mark_variable = "KITPROBE_KIT";
std::string build_mark(const Kit& kit, const Path& chained);

struct ToolchainOptions {
  Path chained;  // the project's own toolchain file, if it has one
  bool sets_standard = false;
  bool has_first_form = false;  // see PresetPlan
};

// The toolchain file, and on Linux the script that it uses.
GeneratedFiles toolchain_files(const Kit& kit, const ToolchainOptions& options);

// A quoted argument that CMake reads as exactly `text`.
std::string cmake_quote(std::string_view text);

}  // namespace kitprobe
