#include "toolchains/kits/characters.h"

#include <array>

#include "toolchains/host/format.h"

namespace kitprobe {
namespace {

struct Hazard {
  std::string_view characters;
  bool only_for_nvcc;
  std::string_view reason;
};

constexpr std::array<Hazard, 4> hazards{{
    {";", false, "CMake takes it for the end of a list item"},
    {"\"\\\n\r", false, "CMake writes it into its own scripts unescaped"},
    {"$`", true, "nvcc hands its paths to a shell in double quotes"},
    {",", true, "nvcc splits its options at it"},
}};

}  // namespace

std::optional<Finding> judge_characters(const Path& path, std::string_view role, bool reaches_nvcc) {
  for (const Hazard& hazard : hazards) {
    const auto at = path.text().find_first_of(hazard.characters);
    if (at == std::string::npos || (hazard.only_for_nvcc && !reaches_nvcc)) continue;
    return Finding{Code::path_unsupported,
                   fmt::format("The path of {} holds {:?}, and {}.", role, path.text()[at], hazard.reason), path.text(),
                   "Move or rename the folder."};
  }
  return std::nullopt;
}

}  // namespace kitprobe
