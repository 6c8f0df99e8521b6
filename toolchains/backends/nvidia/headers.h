// What a toolkit's headers say about the host compilers and C libraries that it can work with.
#pragma once

#include <string_view>

#include "toolchains/model/toolkit.h"

namespace kitprobe::nvidia {

// From crt/host_config.h.
HostLimits read_host_limits(std::string_view header);

// Whether crt/math_functions.h declares `function` with no exception specifier, which clashes with a glibc that
// declares it too.
bool declares_without_specifier(std::string_view header, std::string_view function);

// As much of a header as those two and CUDART_VERSION need.
std::string relevant_lines(std::string_view header);

}  // namespace kitprobe::nvidia
