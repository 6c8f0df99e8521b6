#include "toolchains/kits/path_characters.h"

#include <algorithm>
#include <array>

#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

// Whose path it is. A folder holds sources or a build.
constexpr unsigned compiler = 1;
constexpr unsigned toolkit = 2;
constexpr unsigned folder = 4;
constexpr unsigned all = compiler | toolkit | folder;

struct Hazard {
  std::string_view characters;
  unsigned paths;
  bool only_for_nvcc;
  std::string_view reason;
};

// Each row broke a real build. Spaces, letters beyond ASCII and the rest of ASCII's punctuation did not.
constexpr std::array<Hazard, 10> hazards{{
    {";", all, false, "CMake takes it for the end of a list item"},
    {"\"\\\n\r", all, false, "CMake writes it into its own scripts unescaped"},
    {"|", toolkit | folder, false, "Ninja and Make take it for the start of another kind of dependency"},
    {"\t", toolkit | folder, false, "Make takes it for the end of a name"},
    {":", folder, false, "Make and the loader's search paths take it for a separator"},
    {":", toolkit, true, "nvcc finds its own programs through PATH"},
    {"$`", all, true, "nvcc hands its paths to a shell in double quotes"},
    {",", folder, true, "nvcc splits an include folder at it"},
    {"'", folder, true, "nvcc misreads an include folder that has one"},
    {"=", compiler, true, "CMake then cannot find the host compiler in nvcc's output"},
}};

constexpr std::array<std::pair<unsigned, std::string_view>, 4> roles{
    {{compiler, "the compiler"}, {toolkit, "the toolkit"}, {folder, "the project"}, {folder, "the build folder"}}};

}  // namespace

std::optional<Finding> judge_characters(const Path& path, PathRole role, bool reaches_nvcc) {
  const unsigned kind = roles.at(static_cast<std::size_t>(role)).first;
  const std::string_view owner = roles.at(static_cast<std::size_t>(role)).second;
  const std::string& text = path.text();
  const auto refusal = [&](char character, std::string_view reason) {
    return Finding{Code::path_unsupported, fmt::format("The path of {} holds {:?}, and {}.", owner, character, reason),
                   text, "Move or rename the folder."};
  };
  for (const Hazard& hazard : hazards) {
    if ((hazard.paths & kind) == 0 || (hazard.only_for_nvcc && !reaches_nvcc)) continue;
    // The others were tried on Linux only. On Windows, the proof decides.
    if (path.is_windows() && hazard.characters != ";" && hazard.characters != ",") continue;
    for (const char character : hazard.characters) {
      if (text.find(character) != std::string::npos) return refusal(character, hazard.reason);
    }
  }
  if (const auto open = std::ranges::count(text, '[') - std::ranges::count(text, ']'); open != 0) {
    return refusal(open > 0 ? '[' : ']', "CMake cannot split a list that has an unmatched bracket");
  }
  return std::nullopt;
}

}  // namespace kitprobe
