#pragma once

#include <string>
#include <string_view>

namespace kitprobe {

// Text that stays text in HTML and in XML, between tags or in an attribute.
std::string markup_escaped(std::string_view text);

}  // namespace kitprobe
