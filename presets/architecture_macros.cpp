#include "presets/architecture_macros.h"

#include <utility>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {

std::string architecture_macro(const ArchitectureSpelling& spelling, std::string_view suffix) {
  return fmt::format("${{{}{}}}", spelling.name, suffix);
}

bool takes_single_architecture(std::string_view text) {
  return before(after(text, "${arch").value_or(""), "}").ends_with(single_architecture_suffix);
}

std::string expand_architectures(std::string text, const Backend& backend, const Architectures& architectures) {
  for (const ArchitectureSpelling& spelling : backend.cmake_model.spellings) {
    Strings spelled;
    for (const Architecture& one : architectures) add_once(spelled, spelling.spell(one));
    for (const auto& [suffix, separator] : architecture_separators)
      text = replace_all(std::move(text), architecture_macro(spelling, suffix), join(spelled, separator));
    text = replace_all(std::move(text), architecture_macro(spelling, single_architecture_suffix), join(spelled, ";"));
  }
  return text;
}

ProjectOptions with_architectures(ProjectOptions options, const Backend& backend, const Architectures& architectures) {
  for (const auto& [name, entry] : std::exchange(options.cache, {})) {
    const std::string definition = name + "=" + entry.value;
    const auto expanded = [&](const std::string& text) { return expand_architectures(text, backend, architectures); };
    if (architectures.empty() && expanded(definition) != definition) continue;
    if (architectures.size() > 1 && takes_single_architecture(definition)) {
      throw Stop(
          {Code::usage,
           fmt::format("{} takes one architecture, and the kit has {}.", definition, text_of(architectures, ",")),
           options.origin_of(name), "Name one with `--arch`."});
    }
    options.cache[expanded(name)] = {expanded(entry.value), entry.type};
  }
  return options;
}

}  // namespace kitprobe
