#include "toolchains/kits/path_characters.h"

#include <algorithm>
#include <array>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

using enum PathHazard::Kind;

// Each row broke a real build. Spaces, non-ASCII letters and all other ASCII punctuation worked.
constexpr std::array<PathHazard, 5> of_cmake{{
    {";", all, "CMake takes it for the end of a list item"},
    {"\"\\\n\r", all, "CMake writes it into its own scripts unescaped"},
    {"|", toolkit | dir, "Ninja and Make take it for the start of another kind of dependency"},
    {"\t", toolkit | dir, "Make takes it for the end of a name"},
    {":", dir, "Make and the loader's search paths take it for a separator"},
}};

constexpr std::array<std::pair<unsigned, std::string_view>, 4> roles{
    {{compiler, "the compiler"}, {toolkit, "the toolkit"}, {dir, "the project"}, {dir, "the build folder"}}};

}  // namespace

std::optional<Finding> check_path_characters(const Path& path, PathRole role, const Backend* backend) {
  const unsigned kind = roles.at(static_cast<std::size_t>(role)).first;
  const std::string_view owner = roles.at(static_cast<std::size_t>(role)).second;
  const std::string& text = path.text();
  const auto refusal = [&](char character, std::string_view reason) {
    return general_finding(Code::path_unsupported, text)
        .saying(fmt::format("The path of {} holds {:?}, and {}.", owner, character, reason));
  };
  std::vector hazards(of_cmake.begin(), of_cmake.end());
  if (backend != nullptr) append(hazards, backend->path_hazards);
  for (const PathHazard& hazard : hazards) {
    if ((hazard.kinds & kind) == 0) continue;
    // The other characters were tested only on Linux, so on Windows they are left for the build to catch.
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
