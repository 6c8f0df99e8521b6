// Boost.URL cannot do this. It rejects the raw > and < that curl sends for `?cuda=>=12`, and its newer versions are a
// compiled library, which the portable and MinGW builds do not have.

#include "probe/daemon/http.h"

#include <boost/algorithm/hex.hpp>

#include "toolchains/base/text.h"

namespace kitprobe {
namespace {

// A '+' stays one, as in c++17.
std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; (at = text.find('%')) != std::string_view::npos; text.remove_prefix(at + 3)) {
    if (text.size() < at + 3) throw boost::algorithm::not_enough_input();
    decoded.append(text, 0, at).append(boost::algorithm::unhex(std::string(text.substr(at + 1, 2))));
  }
  return decoded.append(text);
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

}  // namespace kitprobe
