// CMake's variables, for a reader that cannot know every value.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <unordered_map>

#include "toolchains/base/text.h"

namespace kitprobe::listfile {

// Stands for any text that only a real run would give, such as a program's output. It is a character, so that the
// known parts of a path or a list survive beside it.
constexpr std::string_view unknown = "\x01";

inline bool is_known(std::string_view text) {
  return text.find(unknown[0]) == std::string_view::npos;
}

// Whether CMake takes a text for false. Anything else is true as a variable's value.
bool is_off(std::string_view text);
// Whether CMake takes a text for true, even as a constant.
bool is_on(std::string_view text);

// The elements of a list, the empty ones too.
Strings elements_of(std::string_view list);

class Scopes {
 public:
  using Value = std::optional<std::string>;  // nothing if the variable is not set

  // A normal variable, or else a cache variable. Null if there is neither.
  const std::string* find(const std::string& name) const;
  std::string text(const std::string& name) const;
  void set(const std::string& name, Value value) { write(levels_.size() - 1, name, std::move(value)); }
  void set_in_parent(const std::string& name, Value value);

  // What no scope holds: the cache, and under names such as ENV{PATH} the environment and properties.
  const std::string* find_global(const std::string& name) const;
  void set_global(const std::string& name, Value value) { write(0, name, std::move(value)); }

  void enter() { levels_.emplace_back(); }
  void leave() { levels_.pop_back(); }

  // Runs each of `count` alternatives from the present state. Then a variable keeps only what they agree on.
  void try_each(std::size_t count, const std::function<void(std::size_t)>& alternative);

 private:
  using Key = std::pair<std::size_t, std::string>;  // a level and a name
  struct Change {
    Key key;
    std::optional<Value> old;  // nothing if the level had no entry
  };

  void write(std::size_t level, const std::string& name, Value value);
  const std::string* find_from(std::size_t level, const std::string& name) const;
  std::map<Key, Value> undo_to(std::size_t mark);

  std::vector<std::unordered_map<std::string, Value>> levels_{2};  // the global one, and the top directory's
  std::vector<Change> journal_;
  int open_alternatives_ = 0;
};

}  // namespace kitprobe::listfile
