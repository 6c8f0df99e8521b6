// HTTP on Unix and TCP sockets. It knows nothing of the routes.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "probe/daemon/address.h"
#include "probe/daemon/http.h"

namespace kitprobe {

constexpr std::uint32_t longest_header = 8192;
constexpr std::uint64_t longest_body = 4096;
constexpr std::size_t most_connections = 512;
constexpr std::chrono::seconds longest_idle{10};  // for a whole request, and for a whole response

struct Handlers {
  std::function<HttpResponse(const HttpRequest&)> answer;
  // The other requests are answered on a second thread.
  std::function<bool(const HttpRequest&)> is_quick;
};

class Server {
 public:
  // Listens at once, and stops the command where it cannot.
  explicit Server(const std::vector<Address>& addresses);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  // With the ports that the system chose in place of 0.
  std::vector<Address> addresses() const;

  // Calls `beat` on the server's own thread, so it stops when that thread is stuck.
  void every(Seconds period, const std::function<void()>& beat);

  [[noreturn]] void run(Handlers handlers);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace kitprobe
