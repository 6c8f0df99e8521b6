#include "presets/condition.h"

#include <algorithm>

#include "presets/json.h"
#include "presets/regex.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

[[noreturn]] void refuse(const Json& condition, const Macros& macros) {
  throw Stop({Code::file_invalid, fmt::format("The preset \"{}\" has a condition that cannot be read.", macros.preset),
              excerpt(compact_text(condition)), fmt::format("Correct it in {}.", macros.file)});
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
    const auto matches = [&](const std::string& item) { return macros.expand(item) == text("string"); };
    return std::ranges::any_of(texts_member(condition, "list"), matches) == (type == "inList");
  }
  if (type != "matches" && type != "notMatches") refuse(condition, macros);
  const auto is_found = regex_finds(text("regex"), text("string"));
  if (!is_found) refuse(condition, macros);
  return *is_found == (type == "matches");
}

}  // namespace kitprobe
