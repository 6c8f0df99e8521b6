#include "presets/condition.h"

#include <algorithm>
#include <regex>

#include "presets/json.h"
#include "toolchains/host/format.h"

namespace kitprobe {
namespace {

[[noreturn]] void refuse(const Json& condition, const Macros& macros) {
  throw Stop({Code::file_invalid, fmt::format("The preset \"{}\" has a condition that cannot be read.", macros.preset),
              excerpt(compact_text(condition)), fmt::format("Correct it in {}.", macros.file)});
}

// CMake's expressions have no counted repeats and no classes such as \d. A backslash makes the next letter plain,
// except between brackets, where it is a letter itself.
std::string as_posix(std::string_view regex) {
  std::string posix;
  for (std::size_t at = 0; at < regex.size(); ++at) {
    if (regex[at] == '[') {
      const std::size_t first_member = at + (regex.substr(at).starts_with("[^") ? 2 : 1);
      const std::size_t closer = std::min(regex.find(']', first_member + 1), regex.size());
      posix += regex.substr(at, closer + 1 - at);
      at = closer;
      continue;
    }
    const bool is_escaped = regex[at] == '\\' && at + 1 < regex.size();
    if (is_escaped) ++at;
    if (contains(is_escaped ? "^$.[()|*+?{\\" : "{", regex.substr(at, 1))) posix += '\\';
    posix += regex[at];
  }
  return posix;
}

}  // namespace

bool holds(const Json& condition, const Macros& macros) {
  if (condition.is_null() || condition.is_boolean()) return condition != false;
  const std::string type = text_member(condition, "type");
  const auto text = [&](std::string_view key) { return macros.expand(text_member(condition, key)); };
  const auto inner = [&](const Json& other) { return holds(other, macros); };
  const Json& conditions = member(condition, "conditions");

  if (type == "const") return member(condition, "value") == true;
  if (type == "not") return !inner(member(condition, "condition"));
  if (type == "anyOf") return std::any_of(conditions.begin(), conditions.end(), inner);
  if (type == "allOf") return std::all_of(conditions.begin(), conditions.end(), inner);
  if (type == "equals" || type == "notEquals") return (text("lhs") == text("rhs")) == (type == "equals");
  if (type == "inList" || type == "notInList") {
    const auto is_it = [&](const std::string& item) { return macros.expand(item) == text("string"); };
    return std::ranges::any_of(texts_member(condition, "list"), is_it) == (type == "inList");
  }
  if (type != "matches" && type != "notMatches") refuse(condition, macros);
  try {
    const std::regex expression(as_posix(text("regex")), std::regex::extended);
    return std::regex_search(text("string"), expression) == (type == "matches");
  } catch (const std::regex_error&) {
    refuse(condition, macros);
  }
}

}  // namespace kitprobe
