// Where a report goes beside the terminal: the files that flags name, and the CI system that kitprobe runs in.

#pragma once

#include "probe/commands/command.h"

namespace kitprobe {

// A file that cannot be written stops the command.
void write_report_files(const Arguments& arguments, const Report& report);

// Annotations, and under GitHub Actions the step's summary and outputs. Nothing outside a CI system.
void tell_ci_system(const Environment& environment, const Report& report);

}  // namespace kitprobe
