// CMake, and the build programs that its generators use.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "toolchains/base/finding.h"
#include "toolchains/host/host.h"
#include "toolchains/platforms/places.h"

namespace kitprobe {

enum class ToolKind : std::uint8_t { cmake, ninja, make };

struct BuildTool {
  ToolKind kind = ToolKind::cmake;
  Path path;
  bool is_default = false;  // running its bare name from PATH finds this one
  Provenance provenance;
  std::optional<Version> version;
  std::optional<Finding> problem;

  bool usable() const { return version && !problem; }
};

// `visual_studio` requests the generator of the compiler's own Visual Studio. A finished kit has a specific year.
enum class Generator : std::uint8_t { ninja, ninja_multi_config, make, visual_studio, vs2017, vs2019, vs2022, vs2026 };

inline bool is_visual_studio(Generator generator) {
  return generator >= Generator::visual_studio;
}
inline bool is_multi_config(Generator generator) {
  return generator == Generator::ninja_multi_config || is_visual_studio(generator);
}

std::string_view name_of(ToolKind kind);
// As CMake spells it.
std::string_view name_of(Generator generator);
std::optional<Generator> parse_generator(std::string_view name);
ToolKind tool_of(Generator generator);

// Every CMake, Ninja and Make, sorted by priority and then newest first.
std::vector<BuildTool> detect_build_tools(const Host& host, const Places& dirs, const Paths& pinned_cmakes);

// Whether a path that the user gave refers to this tool.
bool is_named_by(const Host& host, const BuildTool& tool, const Path& path);

}  // namespace kitprobe
