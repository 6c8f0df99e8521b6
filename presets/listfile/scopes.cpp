#include "presets/listfile/scopes.h"

#include <array>

#include "toolchains/base/lists.h"

namespace kitprobe::listfile {
namespace {

constexpr std::size_t longest_value = std::size_t{1} << 18U;

Scopes::Value copy_of(const std::string* text) {
  return text == nullptr ? Scopes::Value() : *text;
}

// Lists mostly differ by what a branch appended, so their common start is kept.
Scopes::Value common_part(const Scopes::Value& one, const Scopes::Value& other) {
  if (one == other) return one;
  const std::string first = one.value_or("") + ";";
  const std::string second = other.value_or("") + ";";
  if (is_off(one.value_or("")) && is_off(other.value_or(""))) return one ? one : other;
  if (is_on(one.value_or("")) && is_on(other.value_or(""))) return one;
  std::string common(first.begin(), std::ranges::mismatch(first, second).in1);
  common.resize(common.rfind(';') + 1);
  return common.ends_with(std::string(unknown) + ";") ? common.substr(0, common.size() - 1) : common.append(unknown);
}

}  // namespace

bool is_off(std::string_view text) {
  static constexpr std::array<std::string_view, 8> words{"", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"};
  return text.ends_with("-NOTFOUND") || (text.size() <= 8 && has(words, uppercase(text)));
}

bool is_on(std::string_view text) {
  static constexpr std::array<std::string_view, 4> words{"ON", "YES", "TRUE", "Y"};
  return (text.size() <= 4 && has(words, uppercase(text))) || parse_int(text).value_or(0) != 0;
}

Strings elements_of(std::string_view list) {
  Strings elements(list.empty() ? 0 : 1);
  for (std::size_t end = list.find(';'); !elements.empty(); end = list.find(';')) {
    elements.back() += list.substr(0, end);
    if (end == std::string_view::npos) break;
    if (elements.back().ends_with('\\')) {
      elements.back().back() = ';';
    } else {
      elements.emplace_back();
    }
    list.remove_prefix(end + 1);
  }
  return elements;
}

const std::string* Scopes::find_from(std::size_t level, const std::string& name) const {
  if (level == 0) return find_global(name);
  for (; level > 0; --level) {
    const auto found = levels_[level].find(name);
    if (found == levels_[level].end()) continue;
    const Value& value = found->second;
    return value ? &*value : nullptr;
  }
  return nullptr;
}

const std::string* Scopes::find_global(const std::string& name) const {
  const auto found = levels_[0].find(name);
  if (found == levels_[0].end()) return nullptr;
  const Value& value = found->second;
  return value ? &*value : nullptr;
}

const std::string* Scopes::find(const std::string& name) const {
  const std::string* normal = find_from(levels_.size() - 1, name);
  return normal != nullptr ? normal : find_global(name);
}

std::string Scopes::text(const std::string& name) const {
  return copy_of(find(name)).value_or("");
}

void Scopes::set_in_parent(const std::string& name, Value value) {
  if (levels_.size() <= 2) return;
  set(name, copy_of(find_from(levels_.size() - 1, name)));  // this scope does not see the change
  write(levels_.size() - 2, name, std::move(value));
}

void Scopes::write(std::size_t level, const std::string& name, Value value) {
  if (value && value->size() > longest_value) value = unknown;
  const auto [entry, is_new] = levels_[level].try_emplace(name);
  if (open_alternatives_ > 0)
    journal_.push_back({{level, name}, is_new ? std::nullopt : std::optional(std::move(entry->second))});
  entry->second = std::move(value);
}

// Returns the values that were undone.
std::map<Scopes::Key, Scopes::Value> Scopes::undo_to(std::size_t mark) {
  std::map<Key, Value> undone;
  for (; journal_.size() > mark; journal_.pop_back()) {
    auto& [key, old] = journal_.back();
    if (key.first >= levels_.size()) continue;  // that scope has ended
    auto& level = levels_[key.first];
    undone.try_emplace(key, std::move(level[key.second]));
    if (old) {
      level[key.second] = std::move(*old);
    } else {
      level.erase(key.second);
    }
  }
  return undone;
}

void Scopes::try_each(std::size_t count, const std::function<void(std::size_t)>& alternative) {
  std::vector<std::map<Key, Value>> outcomes;
  ++open_alternatives_;
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t mark = journal_.size();
    alternative(index);
    outcomes.push_back(undo_to(mark));
  }
  --open_alternatives_;

  std::map<Key, Value> merged;
  for (const auto& outcome : outcomes) merged.insert(outcome.begin(), outcome.end());
  for (auto& [key, value] : merged) {
    const std::string* normal = find_from(key.first, key.second);
    const Value earlier = copy_of(normal != nullptr ? normal : find_global(key.second));
    for (const auto& outcome : outcomes) value = common_part(value, outcome.contains(key) ? outcome.at(key) : earlier);
  }
  for (auto& [key, value] : merged) write(key.first, key.second, std::move(value));
}

}  // namespace kitprobe::listfile
