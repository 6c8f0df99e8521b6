// CMake, and the programs that its generators write for.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "toolchains/findings/finding.h"
#include "toolchains/host/host.h"
#include "toolchains/search/places.h"

namespace kitprobe {

enum class ToolKind : std::uint8_t { cmake, ninja, make };

struct BuildTool {
  ToolKind kind = ToolKind::cmake;
  Path path;
  bool is_default = false;  // what its bare name runs
  Provenance provenance;
  std::optional<Version> version;
  std::optional<Finding> problem;

  bool usable() const { return version && !problem; }
};

enum class Generator : std::uint8_t { ninja, ninja_multi_config, make };

std::string_view name_of(ToolKind kind);
// As CMake spells it.
std::string_view name_of(Generator generator);
std::optional<Generator> parse_generator(std::string_view name);
ToolKind tool_of(Generator generator);

// Every CMake, Ninja and Make, the most favoured first and then the newest.
std::vector<BuildTool> detect_build_tools(const Host& host, const Places& folders, const Paths& pinned_cmakes);

// Whether a path that the user gave means this tool.
bool is_named_by(const Host& host, const BuildTool& tool, const Path& path);

}  // namespace kitprobe
