#include "presets/json.h"

#include <set>

#include "presets/user_files.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

// Parsing takes quadratic time in the size of an object or list, so a huge one would take minutes.
constexpr std::size_t most_members = 10'000;
constexpr std::size_t most_values = 250'000;

using Event = Json::parse_event_t;

struct OpenValue {
  std::set<std::string> keys;
  std::size_t members = 0;
};

}  // namespace

Json parse_json_object(std::string_view text, const Path& file) {
  if (contains(text, std::string_view("\0", 1))) {
    refuse_file(file, "is not UTF-8 text", "it holds zero bytes, as UTF-16 does", "Save it as UTF-8.");
  }
  std::vector<OpenValue> open(1);
  std::size_t values = 0;
  const auto inspect = [&](int depth, Event event, const Json& value) {
    if (depth > deepest_json)
      refuse_file(file, fmt::format("nests deeper than {} levels", deepest_json), "", "Flatten it.");
    if (event == Event::object_end || event == Event::array_end) {
      open.pop_back();
    } else if (event == Event::key) {
      if (!open.back().keys.insert(value.get<std::string>()).second)
        refuse_file(file, fmt::format("has the key {} twice in one object", compact_text(value)), "",
                    "Remove one of them.");
    } else {
      if (++open.back().members > most_members)
        refuse_file(file, fmt::format("has a list or an object of more than {} members", most_members), "",
                    "Shorten it.");
      if (++values > most_values)
        refuse_file(file, fmt::format("has more than {} values", most_values), "", "Shorten it.");
      if (event != Event::value) open.emplace_back();
    }
    return true;
  };
  try {
    Json root = Json::parse(text, inspect, true, true);
    if (!root.is_object()) refuse_file(file, "does not hold a JSON object", "", "Write its keys between { and }.");
    return root;
  } catch (const Json::exception& error) {
    refuse_file(file, "is not valid JSON", excerpt(after(error.what(), "] ").value_or(error.what())),
                "Correct it there.");
  }
}

const Json& member(const Json& object, std::string_view key) {
  static const Json null;
  const auto found = object.find(std::string(key));
  return found == object.end() ? null : *found;
}

std::string text_member(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

Strings texts_member(const Json& object, std::string_view key) {
  Strings texts;
  for (const Json& item : member(object, key)) {  // a lone value is a list of one
    if (item.is_string()) texts.push_back(item);
  }
  return texts;
}

bool same_value(const Json& one, const Json& other) {
  if (one.type() != other.type() || !one.is_structured()) return one == other;
  if (one.is_array()) return std::equal(one.begin(), one.end(), other.begin(), other.end(), same_value);
  for (const auto& [key, value] : one.items()) {
    if (!other.contains(key) || !same_value(value, other[key])) return false;
  }
  return one.size() == other.size();
}

std::string compact_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string indented_text(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace kitprobe
