#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "toolchains/base/path.h"
#include "toolchains/base/text.h"

namespace kitprobe {

// The variables of a process. On Windows their names ignore letter case.
class Environment {
 public:
  Environment() = default;
  explicit Environment(Syntax syntax) : syntax_(syntax) {}

  std::optional<std::string> find(std::string_view name) const;
  // Empty if the variable is not set; most tools treat the two alike.
  std::string get(std::string_view name) const { return find(name).value_or(""); }
  // The entries of a list such as PATH.
  Paths paths(std::string_view name) const;

  void set(std::string_view name, std::string_view value) { values_[key(name)] = value; }
  void unset(std::string_view name) { values_.erase(key(name)); }

  const std::map<std::string, std::string>& variables() const { return values_; }
  // As NAME=value, sorted by name.
  Strings assignments() const;

  Syntax syntax() const { return syntax_; }
  std::string_view list_separator() const { return syntax_ == Syntax::windows ? ";" : ":"; }

 private:
  std::string key(std::string_view name) const {
    return syntax_ == Syntax::windows ? uppercase(name) : std::string(name);
  }

  Syntax syntax_ = native_syntax;
  std::map<std::string, std::string> values_;
};

}  // namespace kitprobe
