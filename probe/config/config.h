// What the user asks for, as kitprobe.json holds it. Flags make the same value, and presets record it.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "toolchains/kits/requirements.h"

namespace kitprobe {

using Variables = std::map<std::string, std::string>;

struct CacheValue {
  std::string value;
  std::string type;  // such as BOOL; mostly empty

  bool operator==(const CacheValue&) const = default;
};

using CacheVariables = std::map<std::string, CacheValue>;

// The project's own part of a preset. In the values, only ${sourceDir} and $penv{NAME} are expanded.
struct ProjectOptions {
  CacheVariables cache;
  Variables environment;
  std::optional<Strings> inherit;
  std::optional<std::string> build_folder;  // from the project's folder, unless it is absolute

  // These options, with those of `weaker` where they are silent.
  ProjectOptions over(const ProjectOptions& weaker) const;
};

// A check that is known not to hold with some toolkits.
struct SkipRule {
  std::string check;
  VersionRange cuda;
  std::string reason;
};

struct Config {
  Requirements requirements;
  ProjectOptions options;
  // No preset records these two.
  std::vector<SkipRule> skips;
  std::vector<Requirements> kits;  // that must all work, each over `requirements`

  Config over(const Config& weaker) const {
    return {requirements.over(weaker.requirements), options.over(weaker.options), skips.empty() ? weaker.skips : skips,
            kits.empty() ? weaker.kits : kits};
  }
};

// Adds one -D NAME[:TYPE]=VALUE.
void add_definition(CacheVariables& cache, std::string_view definition);

// `file` is named in messages, and relative paths start from its folder.
Config parse_config(const Host& host, const std::string& text, const Path& file);
nlohmann::ordered_json to_json(const Config& config);

}  // namespace kitprobe
