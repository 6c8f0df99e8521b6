#include "probe/cli/misspelling.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// The nearest word, unless even that is too far off to be what was meant.
std::optional<std::string> similar_word(const std::string& typed, const Strings& known) {
  const Strings similar = filtered(known, [&](const std::string& word) {
    const bool is_part = typed.size() >= 3 && (typed.starts_with(word) || word.starts_with(typed));
    return is_part || edit_distance(typed, word) <= std::min<std::size_t>(2, typed.size() / 2);
  });
  return similar.empty() ? std::nullopt : std::optional(nearest_word(typed, similar));
}

// Without their dashes.
Strings long_names_of(const Flags& flags) {
  Strings names;
  for (const Flag& flag : flags) {
    if (flag.name.starts_with("--")) names.push_back(flag.name.substr(2));
  }
  return names;
}

std::optional<std::string> suggest_flag(const std::string& word, const CommandSpec* command) {
  const std::string_view name = before(word, "=");
  const std::string bare = lowercase(name.substr(std::min(name.find_first_not_of('-'), name.size())));
  Strings own = long_names_of(common_flags());
  append(own, command == nullptr ? Strings{"help", "version"} : Strings{"help"});
  if (command != nullptr) append(own, long_names_of(command->flags));

  Strings takers;
  for (const CommandSpec& other : all_commands()) {
    if (has(long_names_of(other.flags), bare) || has(map_to(other.flags, &Flag::name), name))
      takers.push_back(other.name);
  }
  if (!takers.empty() && !has(own, bare))
    return fmt::format("`{}` is a flag of another command: {}.", name, join(takers, ", "));
  const auto flag = similar_word(bare, own);
  return flag ? std::optional(fmt::format("Did you mean `--{}`?", *flag)) : std::nullopt;
}

}  // namespace

std::optional<std::string> suggestion_for(const std::string& word, const CommandSpec* command) {
  if (word.starts_with('-')) return suggest_flag(word, command);
  if (command != nullptr) return std::nullopt;
  Strings names = map_to(all_commands(), &CommandSpec::name);
  append(names, {"help", "--version"});
  const auto name = similar_word(lowercase(word), names);
  return name ? std::optional(fmt::format("Did you mean `kitprobe {}`?", *name)) : std::nullopt;
}

}  // namespace kitprobe
