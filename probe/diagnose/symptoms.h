// What tools print for each known cause.

#pragma once

#include <span>

#include "toolchains/base/finding.h"
#include "toolchains/base/path.h"
#include "toolchains/base/version.h"

namespace kitprobe {

// What the log has shown so far about the machine that wrote it.
struct LogFacts {
  Path toolkit_file;  // nvcc, or one of its headers
  Version cuda;
  Version cuda_of_findcuda;
  Version gcc;
  bool is_of_windows = false;
  bool in_cmake_error = false;
  bool has_unknown_nvcc = false;   // CMake has just failed to identify one
  bool has_found_toolkit = false;  // FindCUDAToolkit succeeded
  bool has_failed_object = false;  // Ninja has named an object whose compiler failed
};

// A log line that contains a symptom's fragment.
struct SymptomMatch {
  const LogFacts& log;
  std::string_view line;
  std::string_view fragment;
};

struct Symptom {
  enum class Weight : std::uint8_t {
    error,
    warning,  // explains the error that follows
    wrapper,  // says only that something before it or inside it failed
  };

  std::string fragment;
  std::vector<Code> causes;  // the commonest first
  std::string also;          // must be in the same line too
  Weight weight = Weight::error;
  bool (*needs)(const SymptomMatch&) = nullptr;
};

// If a line matches several symptoms, the first wins.
std::span<const Symptom> symptoms();

}  // namespace kitprobe
