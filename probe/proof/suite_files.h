// The sources of kernels/, which cmake/embed.cmake puts into the program.
#pragma once

#include <span>
#include <string_view>

namespace kitprobe {

struct SuiteFile {
  std::string_view name;
  std::string_view text;
};

std::span<const SuiteFile> suite_files();
std::string_view suite_digest();

}  // namespace kitprobe
