#include "toolchains/base/unicode.h"

#include <boost/locale/encoding_utf.hpp>
#include <cstring>

namespace kitprobe {

std::string valid_utf8(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size());
}

std::u16string to_utf16(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char16_t>(text.data(), text.data() + text.size());
}

std::string from_utf16(std::string_view little_endian_bytes) {
  std::u16string wide(little_endian_bytes.size() / 2, 0);
  little_endian_bytes.copy(reinterpret_cast<char*>(wide.data()), wide.size() * 2);
  return boost::locale::conv::utf_to_utf<char>(wide);
}

}  // namespace kitprobe
