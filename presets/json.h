// Reading JSON that people edit. Include it only from source files, since nlohmann/json is slow to compile.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "toolchains/base/text.h"

namespace kitprobe {

class Path;

using Json = nlohmann::ordered_json;

constexpr int deepest_json = 64;

// Accepts comments and a byte-order mark. Invalid JSON, a root that is not an object, a repeated key or nesting beyond
// `deepest_json` stops the command with an error that names `file`.
Json parse_json_object(std::string_view text, const Path& file);

// A member of an object, or null where there is no such member, or no object.
const Json& member(const Json& object, std::string_view key);
// A member as a string or a list of strings. Values of other types are ignored.
std::string text_member(const Json& object, std::string_view key);
Strings texts_member(const Json& object, std::string_view key);

// Whether two values are equal, whatever the order of their keys.
bool same_value(const Json& one, const Json& other);

// Bytes that are not UTF-8 become U+FFFD.
std::string compact_text(const Json& value);
std::string indented_text(const Json& value);

}  // namespace kitprobe
