// Reading what a build or a program printed.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "toolchains/findings/finding.h"

namespace kitprobe {

// The tool's own first error. Where CMake only reports that a compiler failed, it is the compiler's.
std::string first_error_in(std::string_view log);

// The cause, if the log shows a known one. Its evidence is the line that shows it.
std::optional<Finding> known_cause_in(std::string_view log);

}  // namespace kitprobe
