// Lengths of time as people write them.
#pragma once

#include <optional>

#include "toolchains/host/processes.h"

namespace kitprobe {

// A number and its unit, such as "30s", "10m" or "1.5h".
std::optional<Seconds> parse_duration(std::string_view text);

// Such as "45s", "10m" or "1h 2m 5s", rounded down to the second.
std::string duration_text(double seconds);

}  // namespace kitprobe
