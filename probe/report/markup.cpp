#include "probe/report/markup.h"

#include <algorithm>

#include "toolchains/base/text.h"
#include "toolchains/base/unicode.h"

namespace kitprobe {

std::string markup_escaped(std::string_view text) {
  std::string escaped = valid_utf8(text);
  std::ranges::replace_if(escaped, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }, ' ');
  // XML admits neither U+FFFE nor U+FFFF.
  for (const auto& [letter, entity] : {std::pair("&", "&amp;"),
                                       {"<", "&lt;"},
                                       {">", "&gt;"},
                                       {"\"", "&quot;"},
                                       {"'", "&#39;"},
                                       {"\xEF\xBF\xBE", ""},
                                       {"\xEF\xBF\xBF", ""}}) {
    escaped = replace_all(std::move(escaped), letter, entity);
  }
  return escaped;
}

}  // namespace kitprobe
