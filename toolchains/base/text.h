// Small string helpers. Views that they return point into the argument.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kitprobe {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);
bool contains(std::string_view text, std::string_view part);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::string join(const Strings& parts, std::string_view separator);

// The non-empty pieces between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
std::vector<std::string_view> lines_of(std::string_view text);

// The text behind the first `marker`, and the text in front of it.
std::optional<std::string_view> after(std::string_view text, std::string_view marker);
std::string_view before(std::string_view text, std::string_view marker);

// The whole text as a number, and the number that follows `marker`, spaces aside.
std::optional<int> parse_int(std::string_view text);
std::optional<int> int_after(std::string_view text, std::string_view marker);

// The value of `#define NAME value` in a header, or in a compiler's list of macros.
std::optional<std::string_view> macro_value(std::string_view source, std::string_view name);
std::optional<int> macro_int(std::string_view source, std::string_view name);

// Splits at spaces as a POSIX shell would, minding quotes and backslashes. Nothing is expanded.
Strings shell_words(std::string_view line);
// The same for a line of Windows, where only a double quote quotes, and a backslash escapes nothing else.
Strings windows_words(std::string_view line);

// One word for a POSIX shell, quoted only where it must be.
std::string shell_quote(std::string_view word);

// The one of `known` that the fewest slips of the finger turn into `typed`.
std::string nearest_word(std::string_view typed, const Strings& known);

// Whether `name` fits a pattern in which each '*' stands for any text.
bool fits_pattern(std::string_view name, std::string_view pattern);

// The first line, cut to a length that suits a message.
std::string excerpt(std::string_view text);

// Without the bytes that are not UTF-8.
std::string valid_utf8(std::string_view text);

std::u16string to_utf16(std::string_view text);
std::string from_utf16(std::string_view little_endian_bytes);

// Windows PowerShell's `>` saves text as UTF-16, behind this mark.
constexpr std::string_view utf16_mark = "\xFF\xFE";

}  // namespace kitprobe
