#include "probe/validate/file_api.h"

#include "presets/json.h"
#include "probe/system/disk.h"

namespace kitprobe {

void request_reply(const Path& build_folder, std::string_view kind) {
  const Path queries = build_folder / ".cmake/api/v1/query";
  make_folders(queries);
  write_file(queries / kind, "");
}

Json read_reply(const Files& files, const Path& build_folder, std::string_view name) {
  const Path folder = build_folder / ".cmake/api/v1/reply";
  const Paths replies =
      exists(files, folder / name) ? Paths{folder / name} : glob(files, folder, std::string(name) + "*");
  const Json reply = Json::parse(replies.empty() ? "" : read_text(files, replies.front()).value_or(""), nullptr, false);
  return reply.is_object() ? reply : Json();
}

}  // namespace kitprobe
