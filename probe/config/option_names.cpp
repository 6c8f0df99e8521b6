#include "probe/config/option_names.h"

#include <cctype>

#include "presets/regex.h"
#include "toolchains/base/lists.h"

namespace kitprobe {

Strings words_of(std::string_view name) {
  std::string spaced = uppercase(name);
  std::ranges::replace_if(spaced, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  return map_to(split(spaced, " "), [](std::string_view word) { return std::string(word); });
}

bool names_gpu_switch(std::string_view name, const Backend& backend) {
  static const Strings neutral{"USE",     "WITH",   "ENABLE", "ENABLED", "BUILD", "SUPPORT",
                               "BACKEND", "MODULE", "PKG",    "HAVE",    "ON",    "FLAG"};
  static const Strings opposites{"CMAKE", "NO", "WITHOUT", "DISABLE", "SKIP"};
  Strings words = words_of(name);
  std::erase_if(words, [](const std::string& word) { return has(neutral, word); });
  const auto is_of_gpu = [&](const std::string& word) { return has(backend.cmake_model.words, word); };
  // Up to two words of the project's name may come first.
  const auto first = std::ranges::find_if(words, is_of_gpu);
  return first != words.end() && first - words.begin() <= 2 && std::all_of(first, words.end(), is_of_gpu) &&
         std::ranges::none_of(words, [](const std::string& word) { return has(opposites, word); });
}

bool names_architectures(std::string_view name, const Backend& backend) {
  static const Strings telling{"ARCH", "ARCHS",   "ARCHITECTURE", "ARCHITECTURES", "SM",      "SMS",   "COMPUTE",
                               "CC",   "GENCODE", "CAPABILITY",   "CAPABILITIES",  "TARGETS", "TARGET"};
  Strings of_others{"CMAKE", "CPU", "SYCL", "ARM", "OSX", "HOST", "DIR"};
  const Strings& own = backend.cmake_model.words;
  for (const Backend* other : backends())
    append(of_others, filtered(other->cmake_model.words, [&](const std::string& word) { return !has(own, word); }));
  const Strings words = words_of(name);
  const auto is_in = [](const Strings& list) { return [&](const std::string& word) { return has(list, word); }; };
  const bool is_any_target = std::ranges::count_if(words, is_in(telling)) == 1 &&
                             (has(words, "TARGET") || has(words, "TARGETS")) && std::ranges::none_of(words, is_in(own));
  return std::ranges::any_of(words, is_in(telling)) && std::ranges::none_of(words, is_in(of_others)) && !is_any_target;
}

std::vector<ArchitectureSpelling> likely_spellings(std::string_view example, const Backend& backend) {
  constexpr std::size_t usual_spellings = 3;
  std::vector<ArchitectureSpelling> spellings = backend.cmake_model.spellings;
  spellings.resize(std::min(spellings.size(), usual_spellings));
  // The longer a spelling, the more it tells: a text with sm_86 has 86 too.
  std::ranges::stable_sort(spellings, std::greater(), [&](const ArchitectureSpelling& spelling) {
    std::string pattern;
    for (const char letter : spelling.spell(backend.cmake_model.assumed_architectures.front()))
      pattern += std::isdigit(static_cast<unsigned char>(letter)) != 0 ? "[0-9]" : std::string{'[', letter, ']'};
    return regex_finds(pattern, example) == true ? pattern.size() : 0;
  });
  return spellings;
}

}  // namespace kitprobe
