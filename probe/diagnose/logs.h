// The cause of what a build or a program printed, from that text alone.

#pragma once

#include "probe/diagnose/log_reader.h"
#include "toolchains/model/architecture.h"

namespace kitprobe {

// The tool's own first error, and else the last line. Where CMake only reports that a compiler failed, it is the
// compiler's.
std::string first_error_in(std::string_view log);

// The causes that the text leaves open, the likeliest first. None where it shows no known symptom.
std::vector<Code> causes_left_by(const LogSummary& log);

// The architecture that a line names, as in 'compute_120'.
std::optional<Architecture> architecture_in(std::string_view line);

// The likeliest, with the line that shows it and the other candidates as its evidence.
std::optional<Finding> cause_in(const LogSummary& log);

}  // namespace kitprobe
