#include "probe/daemon/sockets.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <cstring>
#include <filesystem>

#include "probe/system/disk.h"
#include "toolchains/base/finding.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

namespace fs = std::filesystem;
using asio::ip::tcp;

[[noreturn]] void refuse(const Address& address, const std::string& reason) {
  throw Stop({Code::address_unavailable, fmt::format("The daemon cannot listen at {}.", address.text()), reason,
              "Stop what is there, or name another place with `--socket` or `--listen`."});
}

void clear_dead_socket(asio::io_context& context, const Address& address) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(address.socket.text(), ignored);
  if (!fs::exists(status)) return;
  if (!fs::is_socket(status)) refuse(address, "a file that is no socket has that name");
  Protocol::socket caller(context);
  boost::system::error_code error;
  if (caller.connect(endpoint_of(context, address), error) != asio::error::connection_refused) {
    refuse(address, error ? error.message() : "another daemon is listening there");
  }
  remove_file(address.socket);
}

}  // namespace

Protocol::endpoint endpoint_of(asio::io_context& context, const Address& address) {
  if (!address.socket.empty()) return asio::local::stream_protocol::endpoint(address.socket.text());
  return tcp::resolver(context).resolve(address.host, std::to_string(address.port)).begin()->endpoint();
}

Address tcp_address_of(const Protocol::endpoint& endpoint) {
  const int family = endpoint.protocol().family();
  if (family != AF_INET && family != AF_INET6) return {};
  tcp::endpoint own;
  std::memcpy(own.data(), endpoint.data(), std::min(endpoint.size(), own.capacity()));
  return {.host = replace_all(own.address().to_string(), "::ffff:", ""), .port = own.port()};
}

Acceptor listen_at(asio::io_context& context, const Address& address) {
  try {
    const Protocol::endpoint endpoint = endpoint_of(context, address);
    Acceptor acceptor(context, endpoint.protocol());
    std::optional<DirectoryLock> against_a_second_start;
    if (address.socket.empty()) {
      // On Windows this option would let two daemons share the port.
      if (native_syntax == Syntax::posix) acceptor.set_option(Acceptor::reuse_address(true));
      acceptor.bind(endpoint);
    } else {
      against_a_second_start.emplace(address.socket.parent());
      clear_dead_socket(context, address);
      acceptor.bind(endpoint);
      fs::permissions(address.socket.text(), fs::perms::owner_read | fs::perms::owner_write);  // no one can call yet
    }
    acceptor.listen();
    return acceptor;
  } catch (const boost::system::system_error& error) {
    refuse(address, error.code().message());
  }
}

}  // namespace kitprobe
