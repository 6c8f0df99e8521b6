// Small string helpers. Views that they return point into the argument.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kitprobe {

using Strings = std::vector<std::string>;

constexpr std::size_t npos = std::string_view::npos;

constexpr bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);
bool contains(std::string_view text, std::string_view part);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::string join(const Strings& parts, std::string_view separator);

// The non-empty pieces between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
std::vector<std::string_view> lines_of(std::string_view text);

// The text after the first `marker`, and the text before it.
std::optional<std::string_view> after(std::string_view text, std::string_view marker);
std::string_view before(std::string_view text, std::string_view marker);

// Parse the whole text as a number, or the number after `marker` and any spaces.
std::optional<int> parse_int(std::string_view text);
std::optional<int> int_after(std::string_view text, std::string_view marker);

// The value of `#define NAME value` in a header, or in a compiler's list of macros.
std::optional<std::string_view> macro_value(std::string_view source, std::string_view name);
std::optional<int> macro_int(std::string_view source, std::string_view name);

// Splits a command line as a POSIX shell would, honouring quotes and backslashes. Nothing is expanded.
Strings shell_words(std::string_view line);
// Splits a Windows command line, where only double quotes group words and a backslash escapes only a double quote.
Strings windows_words(std::string_view line);

// Quotes one word for a POSIX shell, if it needs quoting.
std::string shell_quote(std::string_view word);

// How many letters must be added, removed or replaced.
std::size_t edit_distance(std::string_view typed, std::string_view word);
// The word in `known` with the smallest edit distance from `typed`.
std::string nearest_word(std::string_view typed, const Strings& known);

// Whether `name` matches a pattern in which each '*' matches any text.
bool fits_pattern(std::string_view name, std::string_view pattern);

// The first line, cut to a length that suits a message.
std::string excerpt(std::string_view text);

bool is_ascii(std::string_view text);
// Drops the bytes that are not valid UTF-8.
std::string valid_utf8(std::string_view text);

std::u16string to_utf16(std::string_view text);
std::string from_utf16(std::string_view little_endian_bytes);

// The byte-order mark of UTF-16, which Windows PowerShell's `>` writes.
constexpr std::string_view utf16_mark = "\xFF\xFE";

}  // namespace kitprobe
