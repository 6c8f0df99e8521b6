#include "probe/cache/stamps.h"

#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {

std::string state_of(const Files& files, const Paths& paths) {
  return quick_digest(join(map_to(paths, [&](const Path& path) { return stamp_of(files, path); }), " "));
}

std::string pack(const Strings& texts) {
  std::string body;
  for (const std::string& text : texts) body += fmt::format("{} {}\n", text.size(), text);
  return quick_digest(body) + "\n" + body;
}

std::optional<Strings> unpack(std::string_view packed) {
  std::string_view body = after(packed, "\n").value_or("");
  if (before(packed, "\n") != quick_digest(body)) return std::nullopt;
  Strings texts;
  while (!body.empty()) {
    const auto size = static_cast<std::size_t>(parse_int(before(body, " ")).value_or(0));
    body = after(body, " ").value_or("");
    if (size >= body.size()) return std::nullopt;
    texts.emplace_back(body.substr(0, size));
    body.remove_prefix(size + 1);
  }
  return texts;
}

}  // namespace kitprobe
