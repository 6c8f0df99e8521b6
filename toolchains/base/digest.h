#pragma once

#include <string>

#include "toolchains/base/text.h"

namespace kitprobe {

// A hash of a list of strings, as up to 32 hex digits. It must be the same on every machine and in every release, since
// ids made from it name files in users' projects.
std::string digest(const Strings& parts, std::size_t digits = 32);

// A much faster, non-cryptographic hash. It may differ between builds of kitprobe, so use it only within a run or for
// cache keys.
std::string quick_digest(std::string_view text);

}  // namespace kitprobe
