// std::filesystem, run and not only linked: without libstdc++fs a GCC 8 program can link against a newer
// libstdc++.so and then crash, because `path` changed its layout in GCC 9.
#pragma once

#if __has_include(<filesystem>)
#include <filesystem>
#else
#include <experimental/filesystem>
#endif

#include "harness/check.h"

namespace suite {

// Static, so that each language runs the copy that its own compiler made.
[[maybe_unused]] static void exercise_filesystem() {
#if __has_include(<filesystem>)
  namespace fs = std::filesystem;
#else
  namespace fs = std::experimental::filesystem;
#endif
  const fs::path file = fs::path("a") / "b" / "c.txt";
  if (file.filename() != "c.txt" || file.extension() != ".txt" || file.parent_path().filename() != "b") {
    fail("std::filesystem took a/b/c.txt apart wrongly");
  }
  if (!fs::is_directory(fs::current_path())) fail("std::filesystem says that the working directory is no directory");
}

}  // namespace suite
