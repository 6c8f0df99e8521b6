#include "probe/daemon/client.h"

#include "probe/daemon/sockets.h"

// The rest.
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "toolchains/base/finding.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;

[[noreturn]] void give_up(const Address& address, const std::string& reason) {
  throw Stop({Code::daemon_unreachable, fmt::format("No daemon answers at {}.", address.text()), reason,
              "Start one with `kitprobe serve`, or name it with `--socket`, or `--listen` and `--token-file`."});
}

}  // namespace

std::string fetch(const Address& address, const std::string& path, const std::string& token, Seconds deadline) {
  http::request<http::string_body> request(http::verb::get, path, 10);
  request.set(http::field::host, address.socket.empty() ? address.text() : "localhost");
  if (!token.empty()) request.set(http::field::authorization, "Bearer " + token);
  boost::beast::flat_buffer buffer;
  http::response_parser<http::string_body> parser;
  parser.body_limit(longest_text_file);
  error_code ending = asio::error::timed_out;
  asio::io_context context;
  Protocol::socket socket(context);
  const auto on_read = [&](error_code error, std::size_t) { ending = error; };
  const auto on_connect = [&](error_code error) {
    if (!error) http::write(socket, request, error);
    if (error) {
      ending = error;
    } else {
      http::async_read(socket, buffer, parser, on_read);
    }
  };
  try {
    socket.async_connect(endpoint_of(context, address), on_connect);
    context.run_for(std::chrono::ceil<std::chrono::milliseconds>(deadline));
  } catch (const boost::system::system_error& error) {
    ending = error.code();
  }

  if (ending) give_up(address, ending.message());
  auto response = parser.release();
  if (response.result() == http::status::ok) return std::move(response.body());
  give_up(address, fmt::format("HTTP/1.{} {} {}: {}", response.version() % 10, response.result_int(),
                               excerpt(response.reason()), excerpt(response.body())));
}

}  // namespace kitprobe
