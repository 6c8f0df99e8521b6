#pragma once

#include "toolchains/host/host.h"

namespace kitprobe {

// The families that share the names of packages.
enum class Distribution : std::uint8_t { debian, fedora, rhel, suse, arch };

std::optional<Distribution> distribution_of(const Host& host);
bool is_container(const Host& host);

}  // namespace kitprobe
