// The ways to write a report, one to a source file.
#pragma once

#include <string>

#include "probe/report/report.h"

namespace kitprobe {

// docs/report.schema.json describes it.
std::string as_json(const Report& report);

struct TextStyle {
  bool color = false;
  bool verbose = false;
  bool quiet = false;  // errors only
};

std::string as_text(const Report& report, const TextStyle& style);

}  // namespace kitprobe
