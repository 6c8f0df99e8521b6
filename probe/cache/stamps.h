// A list of files as they were at one moment, and the sealed text in which the cache keeps such things.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "toolchains/host/files.h"

namespace kitprobe {

// A digest that changes when any of these does, appears or goes.
std::string state_of(const Files& files, const Paths& paths);

// Texts of any content in one, with a checksum: a file cut short or filled with noise gives nothing back.
std::string pack(const Strings& texts);
std::optional<Strings> unpack(std::string_view packed);

}  // namespace kitprobe
