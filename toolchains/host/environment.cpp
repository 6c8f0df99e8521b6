#include "toolchains/host/environment.h"

namespace kitprobe {

std::optional<std::string> Environment::find(std::string_view name) const {
  const auto found = values_.find(key(name));
  if (found == values_.end()) return std::nullopt;
  return found->second;
}

Paths Environment::paths(std::string_view name) const {
  const std::string list = get(name);
  Paths entries;
  for (const std::string_view entry : split(list, list_separator())) {
    entries.emplace_back(syntax_ == Syntax::windows ? replace_all(std::string(entry), "\"", "") : entry, syntax_);
  }
  return entries;
}

Strings Environment::assignments() const {
  Strings result;
  for (const auto& [name, value] : values_) result.push_back(std::string(name).append("=").append(value));
  return result;
}

}  // namespace kitprobe
