#include "probe/daemon/http.h"

#include <boost/algorithm/hex.hpp>

#include "presets/user_files.h"
#include "toolchains/base/finding.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/text.h"
#include "toolchains/base/version.h"

namespace kitprobe {
namespace {

// A '+' is not decoded as a space, so that c++17 survives. Boost.URL cannot do this job: it rejects the raw > and <
// that curl sends for `?cuda=>=12`, and its newer versions are compiled, which the portable and MinGW builds lack.
std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; (at = text.find('%')) != std::string_view::npos; text.remove_prefix(at + 3)) {
    if (text.size() < at + 3) throw boost::algorithm::not_enough_input();
    decoded.append(text, 0, at).append(boost::algorithm::unhex(std::string(text.substr(at + 1, 2))));
  }
  return decoded.append(text);
}

// Compares in constant time, so that timing does not reveal the secret.
bool is_same_secret(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t i = 0; i < given.size(); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  return difference == 0;
}

}  // namespace

std::optional<QueryParameters> decode_query(std::string_view query) try {
  QueryParameters parameters;
  for (const std::string_view pair : split(query, "&"))
    parameters.emplace_back(percent_decoded(before(pair, "=")), percent_decoded(after(pair, "=").value_or("")));
  return parameters;
} catch (const boost::algorithm::hex_decode_error&) {
  return std::nullopt;
}

std::string host_name_in(std::string_view authority) {
  return lowercase(authority.starts_with('[') ? before(authority.substr(1), "]") : before(authority, ":"));
}

bool is_loopback(const std::string& host_name) {
  const auto numbers = Version::parse(host_name);
  return host_name == "localhost" || host_name == "::1" || (numbers && numbers->size() == 4 && numbers->major() == 127);
}

std::optional<HttpResponse> Access::refusal(const HttpRequest& request) const {
  const std::string name = host_name_in(request.host.value_or("localhost"));
  if (!is_loopback(name) && !has(hosts, name) && (name.empty() || name != request.local_address)) {
    return respond_in_words(403, "The daemon does not answer to this Host; `--allow-host` adds one.");
  }
  if (request.origin &&
      lowercase(after(*request.origin, "://").value_or("none")) != lowercase(request.host.value_or(""))) {
    return respond_in_words(403, "A request from another origin is refused.");
  }
  const std::string_view scheme = before(request.authorization, " ");
  const std::string_view given = trim(after(request.authorization, " ").value_or(""));
  if (token.empty() || request.local_address.empty() ||
      (lowercase(scheme) == "bearer" && is_same_secret(given, token))) {
    return std::nullopt;
  }
  HttpResponse response = respond_in_words(401, "This needs the header Authorization: Bearer TOKEN.");
  response.headers = {{"WWW-Authenticate", "Bearer"}};
  return response;
}

std::string read_token(const Files& files, const Path& file) {
  const auto text = read_user_file(files, file);
  if (!text) throw Stop(missing_file(file, "`--token-file`"));
  std::string token(trim(replace_all(*text, "\xEF\xBB\xBF", "")));
  constexpr std::size_t longest = 1024;
  const auto suits_a_header = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (token.empty() || token.size() > longest || !std::ranges::all_of(token, suits_a_header)) {
    throw Stop({Code::file_invalid, fmt::format("{} does not hold a token.", file),
                fmt::format("a token is one word of ASCII, of {} letters at most", longest),
                "Write one, as with `openssl rand -hex 32`."});
  }
  return token;
}

}  // namespace kitprobe
