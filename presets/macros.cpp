#include "presets/macros.h"

#include <array>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr std::array<std::string_view, 4> namespaces{"", "env", "penv", "vendor"};
constexpr std::size_t longest_value = std::size_t{1} << 20U;
constexpr std::size_t most_bytes_gained = std::size_t{16} << 20U;
constexpr std::size_t deepest_reference = 100;

class Expansion {
 public:
  explicit Expansion(const Macros& macros) : macros_(macros) {}

  // As CMake reads it: a '$' is plain text, up to and with the first letter that fits no namespace.
  std::string expand(std::string_view text) {
    std::string result;
    while (contains(text, "$")) {
      result += before(text, "$");
      text.remove_prefix(text.find('$') + 1);
      const std::string_view space = text.substr(0, namespace_length(text));
      text.remove_prefix(space.size());
      if (!text.starts_with('{') || !has(namespaces, space)) {
        result.append("$").append(space).append(text.substr(0, 1));
        text.remove_prefix(text.empty() ? 0 : 1);
        continue;
      }
      if (!contains(text, "}")) refuse("a macro with no closing brace");
      result += value_of(space, std::string(before(text.substr(1), "}")));
      text.remove_prefix(text.find('}') + 1);
      if (result.size() > longest_value) refuse("a value that expands to more than 1 MiB");
    }
    return result.append(text);
  }

 private:
  static std::size_t namespace_length(std::string_view text) {
    std::size_t length = 0;
    const auto goes_on = [&](std::string_view space) { return space.starts_with(text.substr(0, length + 1)); };
    while (length < text.size() && std::ranges::any_of(namespaces, goes_on)) ++length;
    return length;
  }

  [[noreturn]] void refuse(const std::string& fault) const {
    throw Stop(
        {Code::file_invalid, fmt::format("{} has {}.", macros_.file, fault),
         macros_.preset.empty() ? "" : fmt::format("in the preset \"{}\", or one that it inherits", macros_.preset),
         "Correct it; CMake refuses it too."});
  }

  std::string variable(const std::string& name) {
    const auto own = macros_.environment.find(name);
    if (own == macros_.environment.end()) return macros_.host.environment.get(name);
    if (const auto known = expanded_.find(name); known != expanded_.end()) return known->second;
    if (has(open_, name) || open_.size() == deepest_reference) refuse(fmt::format("a circle through $env{{{}}}", name));
    open_.push_back(name);
    expanded_[name] = expand(own->second);
    open_.pop_back();
    return expanded_[name];
  }

  std::string value_of(std::string_view space, const std::string& name) {
    const Environment& parent = macros_.host.environment;
    if (space == "env" && !name.empty()) return variable(name);
    if (space == "penv" && !name.empty()) return parent.get(name);
    const Variables plain{{"sourceDir", macros_.source_dir.text()},
                          {"sourceParentDir", macros_.source_dir.parent().text()},
                          {"sourceDirName", macros_.source_dir.name()},
                          {"presetName", macros_.preset},
                          {"generator", macros_.generator},
                          {"hostSystemName", parent.syntax() == Syntax::windows ? "Windows" : "Linux"},
                          {"fileDir", macros_.file.parent().text()},
                          {"dollar", "$"},
                          {"pathListSep", std::string(parent.list_separator())}};
    if (!space.empty() || !plain.contains(name)) refuse(fmt::format("the unknown macro ${}{{{}}}", space, name));
    return plain.at(name);
  }

  const Macros& macros_;
  Variables expanded_;
  Strings open_;
};

}  // namespace

std::string Macros::expand(std::string_view text) const {
  std::string expanded = Expansion(*this).expand(text);
  bytes_gained += expanded.size() - std::min(expanded.size(), text.size());
  if (bytes_gained > most_bytes_gained) {
    throw Stop({Code::file_invalid, fmt::format("{} has macros that expand to more than 16 MiB in all.", file),
                fmt::format("in the preset \"{}\", or one that it inherits", preset), "Shorten its values."});
  }
  return expanded;
}

std::string escape_macros(std::string_view text) {
  return replace_all(std::string(text), "$", "${dollar}");
}

std::string escape_option(std::string_view text) {
  std::string escaped;
  while (contains(text, "$")) {
    escaped += before(text, "$");
    text.remove_prefix(text.find('$') + 1);
    const bool names_variable = text.starts_with("penv{") && contains(text, "}") && !text.starts_with("penv{}");
    escaped += names_variable || text.starts_with("{sourceDir}") ? "$" : "${dollar}";
  }
  return escaped.append(text);
}

}  // namespace kitprobe
