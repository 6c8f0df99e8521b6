#include "toolchains/backends/nvidia/headers.h"

#include "toolchains/base/text.h"

namespace kitprobe::nvidia {
namespace {

// The newest version that passes a guard such as `MACRO > 13` or `MACRO >= 18`.
std::optional<int> newest_allowed(std::string_view condition, const std::string& macro) {
  if (const auto limit = int_after(condition, macro + " >=")) return *limit - 1;
  return int_after(condition, macro + " >");
}

}  // namespace

std::string relevant_lines(std::string_view header) {
  std::string kept;
  std::string_view condition;
  for (const std::string_view line : lines_of(header)) {
    const std::string_view text = trim(line);
    if (text.starts_with("#if")) condition = text;
    if (text.starts_with("#error")) kept.append(condition).append("\n");
    if (text.starts_with("#error") || contains(text, "CUDART_VERSION") || contains(text, " cospi(") ||
        contains(text, " rsqrt("))
      kept.append(line).append("\n");
  }
  return kept;
}

// A limit is the last #if before the #error that names the compiler: the same macros are tested for other vendors'
// compilers too.
HostLimits read_host_limits(std::string_view header) {
  HostLimits limits;
  std::string_view condition;
  for (const std::string_view line : lines_of(header)) {
    const std::string_view directive = trim(line);
    if (directive.starts_with("#if")) condition = directive;
    if (!directive.starts_with("#error")) continue;
    if (contains(directive, "unsupported GNU version")) limits.newest_gcc = newest_allowed(condition, "__GNUC__");
    if (contains(directive, "unsupported clang version")) {
      limits.newest_clang = newest_allowed(condition, "__clang_major__");
    }
    if (contains(directive, "unsupported Microsoft Visual Studio version") && !limits.newest_msc) {
      limits.oldest_msc = int_after(condition, "_MSC_VER <");
      limits.newest_msc = newest_allowed(condition, "_MSC_VER");
    }
    if (contains(directive, "libc++ is not supported")) limits.refuses_libcxx = true;
  }
  return limits;
}

bool declares_without_specifier(std::string_view header, std::string_view function) {
  return contains(header, " " + std::string(function) + "(double x);");
}

}  // namespace kitprobe::nvidia
