// Asio's view of an address. For source files only.
#pragma once

// Older versions of Asio lack this include of their own.
#include <utility>

// The rest.
#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>

#include "probe/daemon/address.h"

namespace kitprobe {

namespace asio = boost::asio;

using Protocol = asio::generic::stream_protocol;
using Acceptor = asio::basic_socket_acceptor<Protocol>;

// Throws boost::system::system_error for a name that does not resolve.
Protocol::endpoint endpoint_of(asio::io_context& context, const Address& address);

// The host and port of a TCP endpoint, and nothing for a Unix socket's.
Address tcp_address_of(const Protocol::endpoint& endpoint);

// Takes the place of a socket that a killed daemon left. Anything else in the way stops the command.
Acceptor listen_at(asio::io_context& context, const Address& address);

}  // namespace kitprobe
