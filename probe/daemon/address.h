#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "toolchains/host/host.h"

namespace kitprobe {

// A Unix socket, or else a host and a port.
struct Address {
  Path socket;
  std::string host;
  std::uint16_t port = 0;

  std::string text() const;
};

// HOST:PORT, with an IPv6 address in brackets.
Address parse_address(std::string_view text);
Address socket_address(const Path& socket);

// Where this user's daemon listens by default.
Address default_address(const Host& host);
// Where the system service listens.
Address system_address(const Host& host);

}  // namespace kitprobe
