#pragma once

#include "toolchains/host/host.h"

namespace kitprobe {

// The families that share a package manager.
enum class Distribution : std::uint8_t { debian, fedora, suse, arch };

std::optional<Distribution> distribution_of(const Host& host);

}  // namespace kitprobe
