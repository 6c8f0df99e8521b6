// What a saved report means, without its times, paths and order.

#pragma once

#include <map>

#include "toolchains/base/path.h"
#include "toolchains/base/text.h"

namespace kitprobe {

struct Rate {
  double value = 0;  // of the slowest GPU
  std::string unit;
};

struct SavedError {
  std::string code;
  std::string message;
  std::string fix;
};

struct SavedReport {
  std::string name;
  std::map<std::string, Strings> parts;  // such as "gcc" with its versions, sorted
  std::map<std::string, Rate> rates;
  std::string gpu_model;
  std::vector<SavedError> errors;
};

// Text that is not a report of a machine stops the command.
SavedReport parse_saved_report(std::string_view text, const Path& file);

}  // namespace kitprobe
