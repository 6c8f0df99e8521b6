// A .clangd, with which clangd understands sources that the GPU vendor's compiler builds.
#pragma once

#include "presets/toolchain_file.h"

namespace kitprobe {

constexpr std::string_view clangd_file_name = ".clangd";

struct ClangdFiles {
  std::string text;
  GeneratedFiles headers;  // for .kitprobe
};

// `build_dir` has the compile commands. It is absolute, or relative to the project.
ClangdFiles clangd_files(const Kit& kit, const Path& project_dir, const std::string& build_dir);

}  // namespace kitprobe
