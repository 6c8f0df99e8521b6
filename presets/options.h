#pragma once

#include <map>
#include <optional>

#include "toolchains/base/text.h"

namespace kitprobe {

using Variables = std::map<std::string, std::string>;

struct CacheValue {
  std::string value;
  std::string type;  // such as BOOL; mostly empty

  bool operator==(const CacheValue&) const = default;
};

using CacheVariables = std::map<std::string, CacheValue>;

// The project's own part of a preset. In the values, only ${sourceDir}, $penv{NAME} and ${arch} are expanded.
struct ProjectOptions {
  CacheVariables cache;
  Variables environment;
  std::optional<Strings> inherit;
  std::optional<std::string> build_dir;       // absolute, or relative to the project's directory
  std::optional<std::string> compiler_cache;  // a program
  std::optional<bool> clangd;
  std::optional<bool> infer;  // whether to read the project's needs
  Variables origins;          // where each option was set, keyed by variable name or "inherit"

  std::string origin_of(const std::string& name) const {
    return origins.contains(name) ? "asked for by " + origins.at(name) : "";
  }
};

}  // namespace kitprobe
