// Who may ask. Beside strangers, this keeps out web pages, which can make a browser call a loopback port.
#pragma once

#include <optional>
#include <string>

#include "probe/daemon/http.h"
#include "toolchains/host/files.h"

namespace kitprobe {

struct Access {
  std::string token;  // if there is one, every request over TCP needs it
  Strings hosts;      // names that the daemon answers to, beside loopback's and the address called

  // Nothing where the request may go on.
  std::optional<HttpResponse> refusal(const HttpRequest& request) const;
};

std::string read_token(const Files& files, const Path& file);

// Of "host:80" or "[::1]:80", in lower case.
std::string host_name_in(std::string_view authority);
bool is_loopback(const std::string& host_name);

}  // namespace kitprobe
