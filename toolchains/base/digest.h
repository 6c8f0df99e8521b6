#pragma once

#include <string>

#include "toolchains/base/text.h"

namespace kitprobe {

// Hex digits, 32 at most, that stand for a list of texts. The same on every machine and in every release, since ids
// made from them name files in users' projects.
std::string digest(const Strings& parts, std::size_t digits = 32);

// Many times faster, and good against accidents only. Another build of kitprobe may give other digits, so it is for
// what is compared within a run, or may be lost from the cache.
std::string quick_digest(std::string_view text);

}  // namespace kitprobe
