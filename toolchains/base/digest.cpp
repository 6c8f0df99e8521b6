#include "toolchains/base/digest.h"

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>

namespace kitprobe {

std::string digest(const Strings& parts, std::size_t digits) {
  std::string bytes;
  for (const std::string& part : parts) bytes.append(std::to_string(part.size())).append(":").append(part);
  // Users have stored these digits, so they must remain those of a name-based UUID: SHA-1 with six bits overwritten.
  // Boost has no public hash before 1.88, and that one would need the same bits overwritten by hand.
  const boost::uuids::name_generator_sha1 hash(boost::uuids::uuid{});
  return replace_all(to_string(hash(bytes.data(), bytes.size())), "-", "").substr(0, digits);
}

std::string quick_digest(std::string_view text) {
  return std::to_string(text.size()) + "-" + std::to_string(std::hash<std::string_view>()(text));
}

}  // namespace kitprobe
