#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "toolchains/base/path.h"
#include "toolchains/base/text.h"

namespace kitprobe {

struct FileInfo {
  bool is_directory = false;
  bool is_executable = false;
  std::uint64_t size = 0;
  // Changes whenever the file does, even if it is replaced by one of the same size and date.
  std::string stamp;
  bool is_closed_device = false;  // a device node that this process may not both read and write
};

// Read-only access to a host's files. A missing or unreadable path gives an empty result, not an error.
class Files {
 public:
  virtual ~Files() = default;

  // Follows links.
  virtual std::optional<FileInfo> info(const Path& path) const = 0;
  virtual std::optional<Path> real_path(const Path& path) const = 0;
  // The names in a directory, sorted.
  virtual Strings list(const Path& dir) const = 0;
  // The same, but only the names for which `keep` returns true.
  virtual Strings list_where(const Path& dir, const std::function<bool(std::string_view)>& keep) const;
  // These two only let CachingFiles do less work: a listing in any order, and whether a path is known to exist and not
  // to be a link.
  virtual Strings list_unsorted(const Path& dir) const { return list(dir); }
  virtual bool is_surely_no_link(const Path&) const { return false; }
  // Up to `count` bytes of a regular file.
  virtual std::optional<std::string> read(const Path& file, std::uint64_t offset, std::size_t count) const = 0;
};

// No text file that kitprobe reads is longer than this.
constexpr std::size_t longest_text_file = std::size_t{16} << 20U;

std::optional<std::string> read_text(const Files& files, const Path& file);
std::string read_or_empty(const Files& files, const Path& file);
bool exists(const Files& files, const Path& path);
bool is_directory(const Files& files, const Path& path);
bool is_program(const Files& files, const Path& path);
bool is_script(const Files& files, const Path& path);

// The real path, or the normalized path if it does not exist.
Path resolve(const Files& files, const Path& path);
bool same_file(const Files& files, const Path& one, const Path& other);

// The stamp of a file or directory, or "absent".
std::string stamp_of(const Files& files, const Path& path);

// The existing paths under `base` that match `pattern`. A '*' matches any part of one name.
Paths glob(const Files& files, const Path& base, std::string_view pattern);

// Calls `take` with the bytes that follow each `marker` in a file of any size, until it returns true.
void search_file(const Files& files, const Path& file, std::string_view marker,
                 const std::function<bool(std::string_view)>& take);

// Appends ".exe" on Windows, unless the name has an extension.
Path as_program(const Path& path);

// The first program of that name in `dirs`.
std::optional<Path> find_program(const Files& files, const Paths& dirs, std::string_view name);

}  // namespace kitprobe
