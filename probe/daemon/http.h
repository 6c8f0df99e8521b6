// Requests and responses, free of any library.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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
  std::string local_address;  // to which the client connected; empty on a Unix socket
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

}  // namespace kitprobe
