#include "presets/file_api.h"

#include "presets/json.h"

namespace kitprobe {

Path query_file(const Path& build_dir, std::string_view kind) {
  return build_dir / ".cmake/api/v1/query" / kind;
}

Json read_reply(const Files& files, const Path& build_dir, std::string_view name) {
  const Path dir = build_dir / ".cmake/api/v1/reply";
  const Paths replies = exists(files, dir / name) ? Paths{dir / name} : glob(files, dir, std::string(name) + "*");
  const Json reply = Json::parse(replies.empty() ? "" : read_text(files, replies.front()).value_or(""), nullptr, false);
  return reply.is_object() ? reply : Json();
}

}  // namespace kitprobe
