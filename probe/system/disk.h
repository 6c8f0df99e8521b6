// Changing files on the machine that kitprobe runs on. A failure stops the command, unless a comment says otherwise.
// What root makes in another user's directory, as under sudo, belongs to that user.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "probe/system/this_process.h"
#include "toolchains/base/path.h"
#include "toolchains/base/text.h"

namespace kitprobe {

using WallTime = std::chrono::system_clock::time_point;

void make_directories(const Path& dir);

// For kitprobe's own files, which can be made again. A reader sees the old text or the new, whole.
void write_file(const Path& file, std::string_view text);

// For a user's file: as write_file, but it survives a power cut, and keeps the file's mode, owner and any link to it.
void replace_file(const Path& file, std::string_view text);

// For a file that the user named as an output, which may be a device or a pipe, such as /dev/stdout.
void overwrite_file(const Path& file, std::string_view text);
void append_to_file(const Path& file, std::string_view text);

// Gives `take` the bytes of a file, a pipe or, for an empty path, standard input, as they come.
void read_stream(const Path& file, const std::function<void(std::string_view)>& take);

void make_executable(const Path& file);
// A symbolic link. One that is there already stays.
void make_link(const Path& link, const Path& target);
void remove_file(const Path& file);
// Within one file system, at once. There must be nothing at `to`.
void move_directory(const Path& from, const Path& to);

// These ignore errors.
void remove_tree(const Path& path);
void remove_if_empty(const Path& dir);
void remove_if_file(const Path& path);  // or a socket
void touch(const Path& file);

std::optional<WallTime> change_time(const Path& path);
std::uint64_t tree_size(const Path& dir);
// The files and links under a directory, by their paths within it, sorted. Links are not followed.
Strings tree_files(const Path& dir);
bool is_link(const Path& path);
std::optional<std::string> link_target(const Path& path);

// Creates the directory if needed. Returns whether this user owns it and can write in it. Root keeps this one.
bool claim_directory(const Path& dir);

// Keeps other kitprobe processes and threads out of a directory. The system frees it when its holder dies.
class DirectoryLock {
 public:
  explicit DirectoryLock(const Path& dir);  // waits
  static std::optional<DirectoryLock> try_lock(const Path& dir);

 private:
  DirectoryLock() = default;
  bool lock(const Path& dir, bool wait);

  std::shared_ptr<void> handle_;
};

// Creates a directory in the system's temporary directory that only this user can access.
Path make_temporary_directory();

// A temporary directory that is deleted with its contents, even on an interrupt.
class TemporaryDirectory {
 public:
  TemporaryDirectory() : path_(make_temporary_directory()), on_interrupt_([this] { remove_tree(path_); }) {}
  // NOLINTNEXTLINE(bugprone-exception-escape): wide() skips bad UTF-8, and never takes the branch that throws
  ~TemporaryDirectory() { remove_tree(path_); }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  const Path& path() const { return path_; }

 private:
  Path path_;
  OnInterrupt on_interrupt_;
};

// For the files that implement this one.
void give_to_owner_of_parent(const Path& dir);
[[noreturn]] void refuse_to_write(const Path& path, const std::error_code& error);

}  // namespace kitprobe
