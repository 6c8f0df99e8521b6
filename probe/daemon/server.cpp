#include "probe/daemon/server.h"

#include "probe/daemon/sockets.h"

// The rest.
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/span_body.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <list>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

class Connection;

struct ServerState {
  asio::io_context context{1};
  asio::thread_pool second_thread{1};
  Handlers handlers;
  std::list<Connection*> connections;  // the one that has been silent longest comes first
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

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(ServerState& server, Protocol::socket socket)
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
    if (server_.handlers.is_quick(request)) {
      write(server_.handlers.answer(request));
      return;
    }
    // The connection is handed on each time, so that it is always destroyed on the server's thread.
    asio::post(server_.second_thread, [self = shared_from_this(), request]() mutable {
      ServerState& server = self->server_;
      const HttpResponse response =
          self->is_open_ ? server.handlers.answer(request) : respond_in_words(503, "Too late.");
      asio::post(server.context, [back = std::move(self), response] { back->write(response); });
    });
  }

  void write(const HttpResponse& response) {
    renew();
    response_ = {};
    response_.result(response.status);
    response_.set(http::field::content_type, response.content_type);
    response_.content_length(response.body->size());
    response_.set(http::field::connection, keeps_alive_ ? "keep-alive" : "close");
    response_.set(http::field::cache_control, "no-store");
    response_.set("X-Content-Type-Options", "nosniff");
    response_.set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'");
    for (const auto& [name, value] : response.headers) response_.set(name, value);
    if (wants_body_) response_.body() = {response.body->data(), response.body->size()};
    http::async_write(socket_, response_,
                      [self = shared_from_this(), body = response.body](error_code error, std::size_t) {
                        if (!error && self->keeps_alive_) self->read();
                      });
  }

  ServerState& server_;
  Protocol::socket socket_;
  std::list<Connection*>::iterator place_;
  std::string local_address_;
  std::atomic<bool> is_open_ = true;
  Clock::time_point deadline_;
  boost::beast::flat_buffer buffer_{longest_header + longest_body};
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::span_body<const char>> response_;
  bool keeps_alive_ = false;
  bool wants_body_ = true;
};

// When it is full, the longest silent client makes room. Turning the new one away would let a few idle sockets shut
// everyone out.
void accept(ServerState& server, Acceptor& acceptor) {
  acceptor.async_accept([&](error_code error, Protocol::socket socket) {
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

}  // namespace

struct Server::Parts {
  ServerState server;
  std::vector<Acceptor> acceptors;
  std::vector<Address> addresses;
};

Server::Server(const std::vector<Address>& addresses) : parts_(std::make_unique<Parts>()) {
  for (const Address& address : addresses) {
    const Acceptor& acceptor = parts_->acceptors.emplace_back(listen_at(parts_->server.context, address));
    parts_->addresses.push_back(address.socket.empty() ? tcp_address_of(acceptor.local_endpoint()) : address);
  }
}

Server::~Server() = default;

std::vector<Address> Server::addresses() const {
  return parts_->addresses;
}

void Server::every(Seconds period, const std::function<void()>& beat) {
  repeat(std::make_shared<asio::steady_timer>(parts_->server.context), period, beat);
}

void Server::run(Handlers handlers) {
  ServerState& server = parts_->server;
  server.handlers = std::move(handlers);
  for (Acceptor& acceptor : parts_->acceptors) accept(server, acceptor);
  every(Seconds(1), [&server] {
    while (!server.connections.empty() && server.connections.front()->deadline() < Clock::now())
      server.connections.front()->close();
  });
  for (;;) server.context.run();
}

}  // namespace kitprobe
