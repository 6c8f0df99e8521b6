#include "presets/user_files.h"

#include "toolchains/base/format.h"
#include "toolchains/base/text.h"

namespace kitprobe {

std::optional<std::string> read_user_file(const Files& files, const Path& file) {
  const auto info = files.info(file);
  if (!info) return std::nullopt;
  if (info->size > longest_text_file) {
    refuse_file(file, fmt::format("is longer than {} MiB", longest_text_file >> 20U),
                fmt::format("it has {} bytes", info->size), "Check that it is the right file.");
  }
  auto text = read_text(files, file);
  if (!text) {
    throw Stop({Code::file_unreadable, fmt::format("{} cannot be read.", file),
                info->is_directory ? "it is a directory" : "",
                "Check that it is a plain file, which this user may read."});
  }
  return text;
}

std::optional<std::string> read_saved_file(const Files& files, const Path& file) {
  auto text = read_user_file(files, file);
  return text && text->starts_with(utf16_mark) ? from_utf16(*text) : text;
}

void refuse_file(const Path& file, std::string_view fault, std::string evidence, std::string fix) {
  throw Stop({Code::file_invalid, fmt::format("{} {}.", file, fault), std::move(evidence), std::move(fix)});
}

Finding missing_file(const Path& file, std::string_view named_by) {
  return {Code::file_unreadable, fmt::format("{} does not exist.", file), "", fmt::format("Correct {}.", named_by)};
}

}  // namespace kitprobe
