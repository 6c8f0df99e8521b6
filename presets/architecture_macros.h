// ${arch} and its other spellings, by which a project's own variable follows the kit's architectures.
#pragma once

#include <array>

#include "presets/options.h"
#include "toolchains/backends/backend.h"

namespace kitprobe {

// What may follow a spelling's name, as in ${arch_dotted_space}, and what then separates the architectures.
struct ArchitectureSeparator {
  std::string_view suffix;
  std::string_view text;
};
inline constexpr std::array<ArchitectureSeparator, 3> architecture_separators{
    {{"", ";"}, {"_space", " "}, {"_comma", ","}}};
// For a variable that takes only one.
constexpr std::string_view single_architecture_suffix = "_single";

std::string architecture_macro(const ArchitectureSpelling& spelling, std::string_view suffix);
bool takes_single_architecture(std::string_view text);
std::string expand_architectures(std::string text, const Backend& backend, const Architectures& architectures);

// Expands them in the cache variables' names and values. With no architectures, such a variable is left out. With
// several, one that takes a single architecture stops the command.
ProjectOptions with_architectures(ProjectOptions options, const Backend& backend, const Architectures& architectures);

}  // namespace kitprobe
