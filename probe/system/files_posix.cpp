#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <memory>

#include "probe/system/descriptor.h"
#include "probe/system/limits.h"
#include "probe/system/real_host.h"
#include "probe/system/unix_calls.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

// A file that was not opened for lack of descriptors must not pass for an absent one.
void stop_if_out_of_descriptors(const Path& path) {
  if (errno == EMFILE) stop_if_at_limit({EMFILE, std::generic_category()}, path.text() + " cannot be opened");
}

}  // namespace

std::optional<FileInfo> RealFiles::info(const Path& path) const {
  struct stat status{};
  if (::stat(path.text().c_str(), &status) != 0) return std::nullopt;
  const timespec modified = modified_at(status);
  const timespec changed = changed_at(status);
  // No program can set a change time, so this notices a file that was replaced with its size and date kept.
  return FileInfo{.is_directory = S_ISDIR(status.st_mode),
                  .is_executable = S_ISREG(status.st_mode) && (status.st_mode & 0111U) != 0,
                  .size = static_cast<std::uint64_t>(status.st_size),
                  .stamp = fmt::format("{}:{}:{}.{}:{}.{}", status.st_ino, status.st_size, modified.tv_sec,
                                       modified.tv_nsec, changed.tv_sec, changed.tv_nsec),
                  .is_closed_device = S_ISCHR(status.st_mode) && ::access(path.text().c_str(), R_OK | W_OK) != 0};
}

Strings RealFiles::list(const Path& dir) const {
  Strings names = list_unsorted(dir);
  std::ranges::sort(names);
  return names;
}

Strings RealFiles::list_unsorted(const Path& dir) const {
  Strings names;
  const std::unique_ptr<DIR, int (*)(DIR*)> opened(::opendir(dir.text().c_str()), ::closedir);
  if (!opened) stop_if_out_of_descriptors(dir);
  while (const dirent* entry = opened ? ::readdir(opened.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

std::optional<std::string> RealFiles::read(const Path& file, std::uint64_t offset, std::size_t count) const {
  const Descriptor opened(::open(file.text().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));  // a FIFO must not block
  if (!opened.is_open()) stop_if_out_of_descriptors(file);
  struct stat status{};
  if (!opened.is_open() || ::fstat(opened.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;

  // Files under /proc and /sys give no true size, so this reads until the end.
  std::string text;
  text.reserve(std::min(count, static_cast<std::size_t>(status.st_size)));
  std::array<char, 65536> block;
  while (text.size() < count) {
    const ssize_t got = ::pread(opened.get(), block.data(), std::min(block.size(), count - text.size()),
                                static_cast<off_t>(offset + text.size()));
    if (got < 0) return std::nullopt;
    if (got == 0) break;
    text.append(block.data(), static_cast<std::size_t>(got));
    if (static_cast<off_t>(offset + text.size()) == status.st_size) break;
  }
  return text;
}

const Registry* system_registry() {
  return nullptr;
}

}  // namespace kitprobe
