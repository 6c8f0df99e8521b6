#include "toolchains/kits/path_characters.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

using enum PathHazard::Kind;

// Each row broke a real build. Spaces and non-ASCII letters worked, as did all punctuation that this file omits.
constexpr std::array<PathHazard, 5> of_cmake{{
    {";", all, "CMake takes it for the end of a list item"},
    {"\"\\\n\r", all, "CMake writes it into its own scripts unescaped"},
    {"|", toolkit | dir, "Ninja and Make take it for the start of another kind of dependency"},
    {"\t", toolkit | dir, "Make takes it for the end of a name"},
    {":", dir, "Make and the loader's search paths take it for a separator"},
}};

constexpr std::array<std::pair<unsigned, std::string_view>, 4> roles{
    {{compiler, "the compiler"}, {toolkit, "the toolkit"}, {dir, "the project"}, {dir, "the build directory"}}};

Finding refusal_of(const Path& path, PathRole role, std::string_view part, std::string_view reason) {
  const std::string_view owner = roles.at(static_cast<std::size_t>(role)).second;
  return general_finding(Code::path_unsupported, path.text())
      .saying(fmt::format("The path of {} contains {}, and {}.", owner, part, reason));
}

// The first "${" or "$NAME{", as ExpandVariablesInStringNew in CMake's cmMakefile.cxx finds them.
std::optional<std::string_view> variable_reference_in(std::string_view text) {
  constexpr std::string_view of_a_name = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_/.+-";
  for (std::size_t start = text.find('$'); start != std::string_view::npos; start = text.find('$', start + 1)) {
    const std::size_t end = text.find_first_not_of(of_a_name, start + 1);
    if (end != std::string_view::npos && text[end] == '{') return text.substr(start, end - start + 1);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Finding> check_path_characters(const Path& path, PathRole role, const Backend* backend) {
  const unsigned kind = roles.at(static_cast<std::size_t>(role)).first;
  const std::string& text = path.text();
  const auto is_harmless = [](unsigned char one) {
    return std::isalnum(one) != 0 || one == '/' || one == '.' || one == '-' || one == '_' || one == '+';
  };
  if (std::ranges::all_of(text, is_harmless)) return std::nullopt;
  const auto refusal = [&](char character, std::string_view reason) {
    return refusal_of(path, role, fmt::format("{:?}", character), reason);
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

std::optional<Finding> check_path_for_cmake(const Path& path, PathRole role, const Version& cmake,
                                            Generator generator) {
  const std::string& text = path.text();
  const auto refusal = [&](std::string_view part, std::string_view reason) {
    return refusal_of(path, role, fmt::format("'{}'", part), reason);
  };
  if (const auto reference = variable_reference_in(text))
    return refusal(*reference, "CMake takes that for a variable in its own scripts");
  if (contains(text, "$(")) return refusal("$(", "CMake passes that on as a variable of the build tool");
  if (contains(text, "#") && generator == Generator::make) return refusal("#", "Make takes it for a comment");
  if (role != PathRole::build_dir) return std::nullopt;
  // add_custom_command's manual has allowed '#' since 3.30.
  const std::size_t found = text.find_first_of(cmake < Version{3, 30} ? "<>#" : "<>");
  if (found == std::string::npos) return std::nullopt;
  Finding finding = refusal(text.substr(found, 1), fmt::format("CMake {} allows no custom target there", cmake.text()));
  finding.fix = "Rename the directory, or build elsewhere with `kitprobe setup --build-dir`.";
  return finding;
}

}  // namespace kitprobe
