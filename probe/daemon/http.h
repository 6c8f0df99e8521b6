// HTTP requests, responses and access control, independent of any library.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "toolchains/host/files.h"

namespace kitprobe {

using QueryParameters = std::vector<std::pair<std::string, std::string>>;

// The decoded names and values of a query such as `a=1&b=2`, or nothing if it has a broken % escape.
std::optional<QueryParameters> decode_query(std::string_view query);

struct HttpRequest {
  std::string method;
  std::string path;
  QueryParameters parameters;
  std::optional<std::string> host;
  std::optional<std::string> origin;
  std::string authorization;
  std::string local_address;  // the address that the client connected to; empty on a Unix socket
};

struct HttpResponse {
  unsigned status = 200;
  std::string content_type;
  std::shared_ptr<const std::string> body;  // shared, so that a report is not copied for each request
  std::vector<std::pair<std::string, std::string>> headers;
};

inline HttpResponse respond(unsigned status, std::string content_type, std::string body) {
  return {status, std::move(content_type), std::make_shared<const std::string>(std::move(body))};
}

inline HttpResponse respond_in_words(unsigned status, const std::string& sentence) {
  return respond(status, "text/plain; charset=utf-8", sentence + "\n");
}

// Decides who may send requests. It also keeps out web pages, which can make a browser call a loopback port.
struct Access {
  std::string token;  // if there is one, every request over TCP needs it
  Strings hosts;      // allowed Host names, in addition to loopback and the connected address

  // The error response, or nothing if the request is allowed.
  std::optional<HttpResponse> refusal(const HttpRequest& request) const;
};

std::string read_token(const Files& files, const Path& file);

// The host of "host:80" or "[::1]:80", in lower case.
std::string host_name_in(std::string_view authority);
bool is_loopback(const std::string& host_name);

}  // namespace kitprobe
