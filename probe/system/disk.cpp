// The part of disk.h that the standard library covers on every system.

#include "probe/system/disk.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "probe/system/limits.h"
#include "toolchains/base/finding.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

namespace fs = std::filesystem;

fs::path native(const Path& path) {
  return std::u8string(path.text().begin(), path.text().end());
}

void write_stream(const Path& file, std::string_view text, std::ios::openmode mode) {
  if (std::error_code error; !fs::exists(native(file), error) && !error) replace_file(file, "");  // gives it its owner
  std::ofstream stream(native(file), mode | std::ios::binary);
  stream << text;
  stream.close();
  if (!stream) refuse_to_write(file, {errno, std::generic_category()});
}

}  // namespace

void refuse_to_write(const Path& path, const std::error_code& error) {
  const auto limit = limit_behind(error, "the system says");
  throw Stop(
      {Code::file_unwritable, fmt::format("{} cannot be written.", path), limit ? limit->evidence : error.message(),
       limit ? limit->fix : "Check its permissions and those of its directory, and the free space on that disk."});
}

void make_directories(const Path& dir) {
  std::error_code error;
  Paths missing;
  for (Path path = dir; !path.empty() && path != path.parent() && !fs::exists(native(path), error);
       path = path.parent())
    missing.insert(missing.begin(), path);
  fs::create_directories(native(dir), error);
  if (error) refuse_to_write(dir, error);
  for (const Path& made : missing) give_to_owner_of_parent(made);
}

void make_link(const Path& link, const Path& target) {
  std::error_code error;
  fs::create_symlink(native(target), native(link), error);
  if (error && error != std::errc::file_exists) refuse_to_write(link, error);
}

void overwrite_file(const Path& file, std::string_view text) {
  write_stream(file, text, std::ios::trunc);
}

void append_to_file(const Path& file, std::string_view text) {
  write_stream(file, text, std::ios::app);
}

void read_stream(const Path& file, const std::function<void(std::string_view)>& take) {
  std::ifstream opened(native(file), std::ios::binary);
  std::istream& stream = file.empty() ? std::cin : opened;
  std::string block(std::size_t{1} << 18U, 0);
  while (stream.read(block.data(), std::ssize(block)) || stream.gcount() > 0)
    take(std::string_view(block).substr(0, static_cast<std::size_t>(stream.gcount())));
  if (!stream.eof())
    throw Stop({Code::file_unreadable, fmt::format("{} cannot be read.", file), std::generic_category().message(errno),
                "Name a file that this user may read."});
}

void make_executable(const Path& file) {
  std::error_code error;
  fs::permissions(native(file), fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add, error);
  if (error) refuse_to_write(file, error);
}

std::optional<std::string> link_target(const Path& path) {
  std::error_code error;
  const std::u8string target = fs::read_symlink(native(path), error).u8string();
  return error ? std::nullopt : std::optional(std::string(target.begin(), target.end()));
}

void remove_file(const Path& file) {
  std::error_code error;
  fs::remove(native(file), error);
  if (error) refuse_to_write(file, error);
}

void move_directory(const Path& from, const Path& to) {
  std::error_code error;
  fs::rename(native(from), native(to), error);
  if (error) refuse_to_write(to, error);
}

void remove_if_empty(const Path& dir) {
  std::error_code ignored;
  if (!is_link(dir) && fs::is_directory(native(dir), ignored)) fs::remove(native(dir), ignored);
}

void remove_if_file(const Path& path) {
  std::error_code ignored;
  if (!fs::is_directory(native(path), ignored)) fs::remove(native(path), ignored);
}

std::uint64_t tree_size(const Path& dir) {
  std::uint64_t total = 0;
  std::error_code error;
  fs::recursive_directory_iterator entry(native(dir), error);
  for (; !error && entry != fs::end(entry); entry.increment(error)) {
    std::error_code not_a_file;
    const std::uint64_t size = entry->file_size(not_a_file);
    if (!not_a_file && !entry->is_symlink(not_a_file)) total += size;
  }
  return total;
}

Strings tree_files(const Path& dir) {
  Strings names;
  std::error_code error;
  fs::recursive_directory_iterator entry(native(dir), fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != fs::end(entry); entry.increment(error)) {
    if (std::error_code ignored; !entry->is_symlink(ignored) && entry->is_directory(ignored)) continue;
    const std::u8string name = entry->path().generic_u8string().substr(dir.text().size() + 1);
    names.emplace_back(name.begin(), name.end());
  }
  std::ranges::sort(names);
  return names;
}

DirectoryLock::DirectoryLock(const Path& dir) {
  lock(dir, true);
}

std::optional<DirectoryLock> DirectoryLock::try_lock(const Path& dir) {
  DirectoryLock attempt;
  return attempt.lock(dir, false) ? std::optional(attempt) : std::nullopt;
}

}  // namespace kitprobe
