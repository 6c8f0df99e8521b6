// Compares saved reports by what they say about a machine, ignoring times, paths and order.
#pragma once

#include <map>
#include <optional>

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
  // Other vendors' toolkits and GPUs. Absent from a report that is older than these, which says nothing of them.
  std::optional<std::map<std::string, Strings>> vendor_parts;
};

// Text that is not a report of a machine stops the command.
SavedReport parse_saved_report(std::string_view text, const Path& file);

// How one set of machines differs from the commonest.
struct Difference {
  std::string part;
  std::string usual;
  std::string found;
};

struct MachineGroup {
  Strings reports;
  std::vector<Difference> differences;
};

// Groups equivalent reports. The largest group comes first, and the others list how they differ from it. A rate differs
// if it is more than `tolerance` percent from the median of the machines with the same GPU model.
std::vector<MachineGroup> compare(std::vector<SavedReport> reports, double tolerance);

}  // namespace kitprobe
