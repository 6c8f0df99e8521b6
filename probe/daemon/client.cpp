#include "probe/daemon/client.h"

#include "probe/daemon/sockets.h"

// The rest.
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>

#include "toolchains/base/finding.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

using boost::system::error_code;

[[noreturn]] void give_up(const Address& address, const std::string& reason) {
  throw Stop({Code::daemon_unreachable, fmt::format("No daemon answers at {}.", address.text()), reason,
              "Start one with `kitprobe serve`, or name it with `--socket`, or `--listen` and `--token-file`."});
}

}  // namespace

// Under HTTP/1.0 the answer simply ends with the connection.
std::string fetch(const Address& address, const std::string& path, const std::string& token, Seconds deadline) {
  const std::string request =
      fmt::format("GET {} HTTP/1.0\r\nHost: {}\r\n{}\r\n", path, address.socket.empty() ? address.text() : "localhost",
                  token.empty() ? "" : "Authorization: Bearer " + token + "\r\n");
  std::string response;
  error_code ending = asio::error::timed_out;
  asio::io_context context;
  Protocol::socket socket(context);
  const auto on_read = [&](error_code error, std::size_t) { ending = error; };
  const auto on_connect = [&](error_code error) {
    if (!error) asio::write(socket, asio::buffer(request), error);
    if (error) {
      ending = error;
    } else {
      asio::async_read(socket, asio::dynamic_buffer(response, longest_text_file), on_read);
    }
  };
  try {
    socket.async_connect(endpoint_of(context, address), on_connect);
    context.run_for(std::chrono::ceil<std::chrono::milliseconds>(deadline));
  } catch (const boost::system::system_error& error) {
    ending = error.code();
  }

  if (ending != asio::error::eof) give_up(address, ending.message());
  std::string body(after(response, "\r\n\r\n").value_or(""));
  if (int_after(response, " ") != 200) give_up(address, fmt::format("{}: {}", excerpt(response), excerpt(body)));
  return body;
}

}  // namespace kitprobe
