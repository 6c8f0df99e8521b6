// Catch2, of version 2 or 3, able to print the project's values.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/catch_tostring.hpp>
#else
#define CATCH_CONFIG_DISABLE_MATCHERS
#include <catch2/catch.hpp>
#endif

#include "tests/unit/paths.h"
#include "toolchains/base/finding.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/path.h"
#include "toolchains/base/text.h"
#include "toolchains/base/version.h"

template <>
struct Catch::StringMaker<kitprobe::Path> {
  static std::string convert(const kitprobe::Path& path) { return path.text(); }
};

template <>
struct Catch::StringMaker<kitprobe::Version> {
  static std::string convert(const kitprobe::Version& version) { return version.text(); }
};

namespace kitprobe {

// The public code of a finding, or "none".
inline std::string code_of(const std::optional<Finding>& finding) {
  return std::string(finding ? name_of(finding->code) : "none");
}

inline Strings codes_of(const Findings& findings) {
  return map_to(findings, code_of);
}

// The finding that `action` stops with, if it does.
template <typename Action>
std::optional<Finding> stop_of(Action action) {
  try {
    action();
  } catch (const Stop& stop) {
    return stop.finding();
  }
  return std::nullopt;
}

}  // namespace kitprobe
