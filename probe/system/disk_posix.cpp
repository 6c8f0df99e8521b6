#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <tuple>

#include "probe/system/descriptor.h"
#include "probe/system/disk.h"
#include "probe/system/unix_calls.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() {
  return {errno, std::generic_category()};
}

bool write_all(const Descriptor& file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(file.get(), text.data(), text.size());
    if (written < 0) return false;
    text.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

// For root. Both are open, so that the directory's owner cannot swap either one for a link to something else.
void give_to_owner_of(const Descriptor& dir, const Descriptor& made) {
  struct stat status{};
  if (::geteuid() == 0 && ::fstat(dir.get(), &status) == 0 && status.st_uid != 0)
    std::ignore = ::fchown(made.get(), status.st_uid, status.st_gid);
}

Descriptor open_directory(const Path& dir) {
  return open_for_search(dir.empty() ? "." : dir.text().c_str());
}

// Writes a temporary file, calls `finish` on it, and renames it into place. Its name starts with a dot, so that
// programs which read the whole directory skip it.
template <typename Finish>
void write_and_rename(const Path& file, std::string_view text, mode_t mode, Finish finish) {
  static std::atomic<unsigned> serial;
  const auto lock = defer_interrupts();
  const Descriptor dir = open_directory(file.parent());
  if (!dir.is_open()) refuse_to_write(file, last_error());
  const Path temporary = file.parent() / fmt::format(".{}.{}-{}.tmp", file.name(), ::getpid(), serial++);
  ::unlink(temporary.text().c_str());  // left by a killed process of the same id
  Descriptor opened(::openat(dir.get(), temporary.name().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (opened.is_open()) give_to_owner_of(dir, opened);
  if (opened.is_open() && write_all(opened, text) && finish(opened) && ::close(opened.release()) == 0 &&
      ::rename(temporary.text().c_str(), file.text().c_str()) == 0) {
    return;
  }
  const std::error_code error = last_error();
  ::unlink(temporary.text().c_str());
  refuse_to_write(file, error);
}

// Follows links even to a file that is not there yet.
Path final_target(const Path& file) {
  constexpr int most_links = 40;
  Path target = file;
  for (int links = 0; is_link(target); ++links) {
    if (links == most_links) refuse_to_write(file, std::make_error_code(std::errc::too_many_symbolic_link_levels));
    target = target.parent() / fs::read_symlink(target.text()).string();
  }
  return target;
}

}  // namespace

void give_to_owner_of_parent(const Path& dir) {
  const Descriptor parent = open_directory(dir.parent());
  give_to_owner_of(
      parent, Descriptor(::openat(parent.get(), dir.name().c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)));
}

void write_file(const Path& file, std::string_view text) {
  write_and_rename(file, text, 0666, [](const Descriptor&) { return true; });
}

void replace_file(const Path& file, std::string_view text) {
  const Path target = final_target(file);
  struct stat old{};
  const bool existed = ::stat(target.text().c_str(), &old) == 0;
  // A rename would ignore that the file is read-only.
  if (existed && ::access(target.text().c_str(), W_OK) != 0) refuse_to_write(target, last_error());
  // The temporary starts private, so that it never exposes the text of a private file.
  write_and_rename(target, text, existed ? 0600 : 0666, [&](const Descriptor& temporary) {
    if (existed) {
      [[maybe_unused]] const int only_root_may = ::fchown(temporary.get(), old.st_uid, old.st_gid);
      if (::fchmod(temporary.get(), old.st_mode & 07777U) != 0) return false;
    }
    return ::fsync(temporary.get()) == 0;
  });
}

void remove_tree(const Path& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path.text(), ignored);
}

void touch(const Path& file) {
  ::utimensat(AT_FDCWD, file.text().c_str(), nullptr, 0);
}

bool is_link(const Path& path) {
  std::error_code ignored;
  return fs::is_symlink(path.text(), ignored);
}

std::optional<WallTime> change_time(const Path& path) {
  struct stat status{};
  if (::stat(path.text().c_str(), &status) != 0) return std::nullopt;
  const timespec changed = changed_at(status);
  return WallTime(std::chrono::seconds(changed.tv_sec) +
                  std::chrono::duration_cast<WallTime::duration>(std::chrono::nanoseconds(changed.tv_nsec)));
}

bool claim_directory(const Path& dir) {
  std::error_code ignored;
  fs::create_directories(dir.parent().text(), ignored);
  ::mkdir(dir.text().c_str(), 0700);
  struct stat status{};
  return ::stat(dir.text().c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid() &&
         ::access(dir.text().c_str(), W_OK) == 0;
}

bool DirectoryLock::lock(const Path& dir, bool wait) {
  const auto opened = std::make_shared<Descriptor>(::open(dir.text().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!opened->is_open()) refuse_to_write(dir, last_error());
  handle_ = opened;
  // A file system that has no locks is used without them: each write is still atomic.
  return ::flock(opened->get(), wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

Path make_temporary_directory() {
  std::error_code error;
  const fs::path base = fs::temp_directory_path(error);
  if (error) refuse_to_write(Path("The directory that TMPDIR names"), error);
  std::string name = fs::absolute(base / "kitprobe-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) refuse_to_write(Path(base.string()), last_error());
  return Path(name);
}

}  // namespace kitprobe
