// What a toolkit's headers say about the host compilers and C libraries that it can work with.
#pragma once

#include <optional>
#include <string_view>

namespace kitprobe {

// Major versions. A limit is absent where the header has none in a known form; the build then decides.
struct HostLimits {
  std::optional<int> newest_gcc;
  std::optional<int> newest_clang;
  bool refuses_libcxx = false;    // on x86
  std::optional<int> oldest_msc;  // as _MSC_VER
  std::optional<int> newest_msc;
};

// From crt/host_config.h.
HostLimits read_host_limits(std::string_view header);

// Whether crt/math_functions.h declares `function` with no exception specifier, which clashes with a glibc that
// declares it too.
bool declares_without_specifier(std::string_view header, std::string_view function);

// As much of a header as those two and CUDART_VERSION need.
std::string telling_lines(std::string_view header);

}  // namespace kitprobe
