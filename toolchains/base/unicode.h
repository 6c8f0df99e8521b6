#pragma once

#include <string>
#include <string_view>

namespace kitprobe {

// Without the bytes that are not UTF-8.
std::string valid_utf8(std::string_view text);

std::u16string to_utf16(std::string_view text);
std::string from_utf16(std::string_view little_endian_bytes);

// Windows PowerShell's `>` saves text as UTF-16, behind this mark.
constexpr std::string_view utf16_mark = "\xFF\xFE";

}  // namespace kitprobe
