// Changing files on the machine that kitprobe runs on. A failure stops the command, unless a comment says otherwise.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "probe/system/this_process.h"
#include "toolchains/base/path.h"

namespace kitprobe {

using WallTime = std::chrono::system_clock::time_point;

void make_folders(const Path& folder);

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
void remove_file(const Path& file);

// These do what they can, and never stop the command.
void remove_tree(const Path& path);
void remove_if_empty(const Path& folder);
void remove_if_file(const Path& path);  // or a socket
void touch(const Path& file);

std::optional<WallTime> change_time(const Path& path);
std::uint64_t tree_size(const Path& folder);
bool is_link(const Path& path);
std::optional<std::string> link_target(const Path& path);

// Makes the folder if need be, and says whether it belongs to this user, who can write in it.
bool claim_folder(const Path& folder);

// Keeps other kitprobe processes and threads out of a folder. The system frees it when its holder dies.
class FolderLock {
 public:
  explicit FolderLock(const Path& folder);  // waits
  static std::optional<FolderLock> try_lock(const Path& folder);

 private:
  FolderLock() = default;
  bool lock(const Path& folder, bool wait);

  std::shared_ptr<void> handle_;
};

// A new folder of the system's temporary folder, for this user alone.
Path make_temporary_folder();

// A temporary folder that goes with its contents, on an interrupt too.
class ScratchFolder {
 public:
  ScratchFolder() : path_(make_temporary_folder()), on_interrupt_([this] { remove_tree(path_); }) {}
  // NOLINTNEXTLINE(bugprone-exception-escape): wide() skips bad UTF-8, and never takes the branch that throws
  ~ScratchFolder() { remove_tree(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const Path& path() const { return path_; }

 private:
  Path path_;
  OnInterrupt on_interrupt_;
};

// For the files that implement this one.
[[noreturn]] void refuse_to_write(const Path& path, const std::error_code& error);

}  // namespace kitprobe
