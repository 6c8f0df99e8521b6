#pragma once

#include <string>

#include "probe/daemon/address.h"

namespace kitprobe {

// The body of the daemon's answer to a GET. Stops the command if none answers in time, or it refuses.
// The evidence of a refusal starts with "HTTP/".
std::string fetch(const Address& address, const std::string& path, const std::string& token, Seconds deadline);

}  // namespace kitprobe
