#include "probe/daemon/transport.h"

// Older versions of Asio forget to include this.
#include <utility>

// The rest.
#include <atomic>
#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <cstring>
#include <filesystem>
#include <list>

#include "probe/system/disk.h"
#include "probe/system/limits.h"
#include "probe/system/service.h"
#include "toolchains/base/finding.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

namespace asio = boost::asio;
namespace fs = std::filesystem;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Protocol = asio::generic::stream_protocol;
// Naming the executor saves a virtual call and a copy in each step of a request.
using Socket = asio::basic_stream_socket<Protocol, asio::io_context::executor_type>;
using Acceptor = asio::basic_socket_acceptor<Protocol, asio::io_context::executor_type>;

// Throws boost::system::system_error for a name that does not resolve.
Protocol::endpoint endpoint_of(asio::io_context& context, const Address& address) {
  if (!address.socket.empty()) return asio::local::stream_protocol::endpoint(address.socket.text());
  return tcp::resolver(context).resolve(address.host, std::to_string(address.port)).begin()->endpoint();
}

// The host and port of a TCP endpoint. Empty for a Unix socket.
Address tcp_address_of(const Protocol::endpoint& endpoint) {
  const int family = endpoint.protocol().family();
  if (family != AF_INET && family != AF_INET6) return {};
  tcp::endpoint own;
  std::memcpy(own.data(), endpoint.data(), std::min(endpoint.size(), own.capacity()));
  return {.host = replace_all(own.address().to_string(), "::ffff:", ""), .port = own.port()};
}

[[noreturn]] void cannot_listen(const Address& address, const std::string& reason) {
  throw Stop({Code::address_unavailable, fmt::format("The daemon cannot listen at {}.", address.text()), reason,
              "Stop what is there, or name another place with `--socket` or `--listen`."});
}

void clear_dead_socket(asio::io_context& context, const Address& address) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(address.socket.text(), ignored);
  if (!fs::exists(status)) return;
  if (!fs::is_socket(status)) cannot_listen(address, "a file that is no socket has that name");
  Socket caller(context);
  error_code error;
  if (caller.connect(endpoint_of(context, address), error) != asio::error::connection_refused) {
    cannot_listen(address, error ? error.message() : "another daemon is listening there");
  }
  remove_file(address.socket);
}

// Replaces a socket file that a killed daemon left. Anything else in the way stops the command.
Acceptor listen_at(asio::io_context& context, const Address& address) {
  try {
    const Protocol::endpoint endpoint = endpoint_of(context, address);
    Acceptor acceptor(context, endpoint.protocol());
    std::optional<DirectoryLock> startup_lock;
    if (address.socket.empty()) {
      // On Windows this option would let two daemons share the port.
      if (native_syntax == Syntax::posix) acceptor.set_option(Acceptor::reuse_address(true));
      acceptor.bind(endpoint);
    } else {
      startup_lock.emplace(address.socket.parent());
      clear_dead_socket(context, address);
      acceptor.bind(endpoint);
      fs::permissions(address.socket.text(), fs::perms::owner_read | fs::perms::owner_write);  // not listening yet
    }
    acceptor.listen();
    return acceptor;
  } catch (const boost::system::system_error& error) {
    stop_if_at_limit(error.code(), "the daemon cannot listen");
    cannot_listen(address, error.code().message());
  }
}

class Connection;

struct ServerState {
  asio::io_context context{1};
  asio::thread_pool second_thread{1};
  Handler answer;
  bool (*is_quick)(const HttpRequest&) = nullptr;
  std::list<Connection*> connections;  // the longest idle comes first
};

HttpRequest plain_request(const http::request<http::string_body>& request, QueryParameters parameters,
                          const std::string& local_address) {
  const auto header = [&](http::field name) {
    return request.count(name) == 0 ? std::nullopt : std::optional(std::string(request[name]));
  };
  return {std::string(request.method_string()),
          std::string(before(request.target(), "?")),
          std::move(parameters),
          request.count(http::field::host) > 1 ? "" : header(http::field::host),
          header(http::field::origin),
          header(http::field::authorization).value_or(""),
          local_address};
}

// Written by hand, because Beast's serializer makes the daemon measurably slower. No value comes from a request.
std::string header_of(const HttpResponse& response, bool keeps_alive) {
  std::string header =
      fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n", response.status,
                  std::string_view(http::obsolete_reason(http::int_to_status(response.status))), response.content_type,
                  response.body->size(), keeps_alive ? "keep-alive" : "close");
  header +=
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n"
      "Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'\r\n";
  for (const auto& [name, value] : response.headers) header += fmt::format("{}: {}\r\n", name, value);
  return header + "\r\n";
}

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(ServerState& server, Socket socket)
      : server_(server), socket_(std::move(socket)), place_(server.connections.insert(server.connections.end(), this)) {
    error_code error;
    const Protocol::endpoint local = socket_.local_endpoint(error);
    local_address_ = error ? "unknown" : tcp_address_of(local).host;
  }
  ~Connection() { close(); }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  Clock::time_point deadline() const { return deadline_; }

  void close() {
    if (!is_open_.exchange(false)) return;
    server_.connections.erase(place_);
    error_code ignored;
    std::ignore = socket_.close(ignored);
  }

  void read() {
    renew();
    auto& parser = parser_.emplace();
    parser.header_limit(longest_header);
    parser.body_limit(longest_body);
    http::async_read(socket_, buffer_, parser,
                     [self = shared_from_this()](error_code error, std::size_t) { self->on_read(error); });
  }

 private:
  void renew() {
    deadline_ = Clock::now() + longest_idle;
    if (is_open_) server_.connections.splice(server_.connections.end(), server_.connections, place_);
  }

  void refuse(error_code error) {
    keeps_alive_ = false;
    wants_body_ = true;
    if (error == http::error::header_limit || error == http::error::buffer_overflow) {
      write(respond_in_words(431, fmt::format("A request's header can have {} bytes at most.", longest_header)));
    } else if (error == http::error::body_limit) {
      write(respond_in_words(413, fmt::format("A request's body can have {} bytes at most.", longest_body)));
    } else if (error != http::error::end_of_stream &&
               error.category() == error_code(http::error::bad_method).category()) {
      write(respond_in_words(400, "That is not an HTTP request."));
    }
  }

  void on_read(error_code error) {
    if (error || !parser_) {
      refuse(error);
      return;
    }
    keeps_alive_ = parser_->get().keep_alive();
    wants_body_ = parser_->get().method() != http::verb::head;
    auto parameters = decode_query(after(parser_->get().target(), "?").value_or(""));
    if (!parameters) {
      write(respond_in_words(400, "The query has a broken % escape."));
      return;
    }
    const HttpRequest request = plain_request(parser_->get(), std::move(*parameters), local_address_);
    if (server_.is_quick(request)) {
      write(server_.answer(request));
      return;
    }
    // The pointer is moved between threads, so that the connection is always destroyed on the server's thread.
    asio::post(server_.second_thread, [self = shared_from_this(), request]() mutable {
      ServerState& server = self->server_;
      const HttpResponse response = self->is_open_ ? server.answer(request) : respond_in_words(503, "Too late.");
      asio::post(server.context, [back = std::move(self), response] { back->write(response); });
    });
  }

  void write(const HttpResponse& response) {
    renew();
    header_ = header_of(response, keeps_alive_);
    const std::array parts{asio::buffer(std::as_const(header_)),
                           asio::buffer(*response.body, wants_body_ ? SIZE_MAX : 0)};
    asio::async_write(socket_, parts, [self = shared_from_this(), body = response.body](error_code error, std::size_t) {
      if (!error && self->keeps_alive_) self->read();
    });
  }

  ServerState& server_;
  Socket socket_;
  std::list<Connection*>::iterator place_;
  std::string local_address_;
  std::atomic<bool> is_open_ = true;
  Clock::time_point deadline_;
  boost::beast::flat_buffer buffer_{longest_header + longest_body};
  std::optional<http::request_parser<http::string_body>> parser_;
  std::string header_;  // of the response that is being written
  bool keeps_alive_ = false;
  bool wants_body_ = true;
};

// When the server is full, it closes the longest idle connection. Rejecting the new one would let a few idle sockets
// lock everyone out.
void accept(ServerState& server, Acceptor& acceptor) {
  acceptor.async_accept([&](error_code error, Socket socket) {
    if (error == asio::error::operation_aborted) return;  // another acceptor has taken its place
    const bool is_full = error == asio::error::no_descriptors || server.connections.size() >= most_connections;
    if (is_full && !server.connections.empty()) server.connections.front()->close();
    if (!error) std::make_shared<Connection>(server, std::move(socket))->read();
    accept(server, acceptor);
  });
}

void repeat(const std::shared_ptr<asio::steady_timer>& timer, Seconds period, const std::function<void()>& beat) {
  timer->expires_after(std::chrono::duration_cast<Clock::duration>(period));
  timer->async_wait([=](error_code) {
    beat();
    repeat(timer, period, beat);
  });
}

struct Listener {
  Listener(asio::io_context& context, const Address& wanted)
      : acceptor(listen_at(context, wanted)),
        address(wanted.socket.empty() ? tcp_address_of(acceptor.local_endpoint()) : wanted),
        identity_of_file(identity_of(wanted.socket).value_or(FileIdentity())),
        identity_of_dir(identity_of(wanted.socket.parent())) {}

  // An administrator may have changed the owner, to let another user in.
  bool has_its_file() const {
    return identity_of(address.socket).value_or(FileIdentity()).number == identity_of_file.number;
  }

  Acceptor acceptor;
  Address address;
  FileIdentity identity_of_file;
  std::optional<FileIdentity> identity_of_dir;
};

// In /tmp, another user may have been the first to make the directory again.
void restore_directory(const Listener& listener) {
  const Path dir = listener.address.socket.parent();
  if (identity_of(dir) == listener.identity_of_dir) return;
  if (!identity_of(dir.parent()) || !claim_directory(dir) || !is_private_directory(dir))
    cannot_listen(listener.address, "its directory is gone, or is no longer this user's");
}

[[noreturn]] void give_up(const Address& address, const std::string& reason) {
  throw Stop({Code::daemon_unreachable, fmt::format("No daemon answers at {}.", address.text()), reason,
              "Start one with `kitprobe serve`, or name it with `--socket`, or `--listen` and `--token-file`."});
}

}  // namespace

struct Server::Parts : ServerState {
  std::vector<Listener> listeners;
};

Server::Server(const std::vector<Address>& addresses) try : parts_(std::make_unique<Parts>()) {
  for (const Address& address : addresses) parts_->listeners.emplace_back(parts_->context, address);
} catch (const boost::system::system_error& error) {
  stop_if_at_limit(error.code(), "the daemon cannot start");
  throw;
}

Server::~Server() = default;

std::vector<Address> Server::addresses() const {
  return map_to(parts_->listeners, &Listener::address);
}

std::vector<Address> Server::restore_sockets() {
  std::vector<Address> restored;
  for (Listener& listener : parts_->listeners) {
    if (listener.has_its_file()) continue;
    const auto uninterrupted = defer_interrupts();  // or the socket could be made after shutdown removed it
    restore_directory(listener);
    listener = Listener(parts_->context, listener.address);
    accept(*parts_, listener.acceptor);
    restored.push_back(listener.address);
  }
  return restored;
}

void Server::remove_sockets() const {
  for (const Listener& listener : parts_->listeners) {
    if (listener.has_its_file()) remove_if_file(listener.address.socket);
  }
}

void Server::every(Seconds period, const std::function<void()>& beat) {
  repeat(std::make_shared<asio::steady_timer>(parts_->context), period, beat);
}

void Server::run(Handler answer, bool (*is_quick)(const HttpRequest&)) {
  ServerState& server = *parts_;
  server.answer = std::move(answer);
  server.is_quick = is_quick;
  for (Listener& listener : parts_->listeners) accept(server, listener.acceptor);
  every(Seconds(1), [&server] {
    while (!server.connections.empty() && server.connections.front()->deadline() < Clock::now())
      server.connections.front()->close();
  });
  for (;;) server.context.run();
}

std::string fetch(const Address& address, Method method, const std::string& path, const std::string& token,
                  Seconds deadline) {
  http::request<http::string_body> request(method == Method::get ? http::verb::get : http::verb::post, path, 10);
  request.set(http::field::host, address.socket.empty() ? address.text() : "localhost");
  if (!token.empty()) request.set(http::field::authorization, "Bearer " + token);
  boost::beast::flat_buffer buffer;
  http::response_parser<http::string_body> parser;
  parser.body_limit(longest_text_file);
  error_code ending = asio::error::timed_out;
  asio::io_context context;
  Socket socket(context);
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
  if (http::to_status_class(response.result_int()) == http::status_class::successful) return std::move(response.body());
  give_up(address, fmt::format("HTTP/1.{} {} {}: {}", response.version() % 10, response.result_int(),
                               excerpt(response.reason()), excerpt(response.body())));
}

}  // namespace kitprobe
