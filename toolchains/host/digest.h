#pragma once

#include <string>

#include "toolchains/host/text.h"

namespace kitprobe {

// Hex digits, 32 at most, that stand for a list of texts. The same on every machine and in every release, since ids
// made from them name files in users' projects.
std::string digest(const Strings& parts, std::size_t digits = 32);

}  // namespace kitprobe
