// unix_calls.h on Linux, and the few functions of other headers that differ on macOS.

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include <algorithm>
#include <climits>
#include <thread>

#include "probe/system/limits.h"
#include "probe/system/real_host.h"
#include "probe/system/service.h"
#include "probe/system/this_process.h"
#include "probe/system/unix_calls.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

bool call_close_range([[maybe_unused]] int first, [[maybe_unused]] unsigned flags) {
#ifdef SYS_close_range
  return ::syscall(SYS_close_range, first, ~0U, flags) == 0;
#else
  return false;
#endif
}

}  // namespace

const rlim_t usual_open_files = 1024;
const rlim_t usual_stack_size = rlim_t{8192} * 1024;

timespec modified_at(const struct stat& status) {
  return status.st_mtim;
}

timespec changed_at(const struct stat& status) {
  return status.st_ctim;
}

Descriptor open_for_search(const char* dir) {
  return Descriptor(::open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC));
}

Descriptor unix_datagram_socket() {
  return Descriptor(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
}

std::array<Descriptor, 2> unix_stream_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) ends = {-1, -1};
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

ReceivedSignal wait_for_signal(const sigset_t& signals) {
  siginfo_t info{};
  while (::sigwaitinfo(&signals, &info) < 0) continue;
  return {info.si_signo, info.si_pid};
}

bool close_from(int first) {
  return call_close_range(first, 0);
}

bool close_on_exec_from(int first) {
  constexpr unsigned only_on_exec = 4;  // CLOSE_RANGE_CLOEXEC, of Linux 5.11
  return call_close_range(first, only_on_exec);
}

bool forbid_new_privileges() {
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

void die_with_parent() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void rename_process(const char* name) {
  ::prctl(PR_SET_NAME, name);
}

std::optional<Path> RealFiles::real_path(const Path& path) const {
  // The kernel follows the whole path in one call, and realpath() in one for each name.
  const Descriptor opened(::open(path.text().c_str(), O_PATH | O_CLOEXEC));
  if (!opened.is_open() && errno != EMFILE) return std::nullopt;
  std::array<char, PATH_MAX> real;
  const ssize_t length = ::readlink(fmt::format("/proc/self/fd/{}", opened.get()).c_str(), real.data(), real.size());
  if (length > 0 && real[0] == '/') return Path({real.data(), static_cast<std::size_t>(length)});
  return ::realpath(path.text().c_str(), real.data()) == nullptr
             ? std::nullopt
             : std::optional(Path(real.data()));  // needs no /proc, and no descriptor
}

bool RealFiles::is_surely_no_link(const Path& path) const {
  struct stat status{};
  return ::lstat(path.text().c_str(), &status) == 0 && !S_ISLNK(status.st_mode);
}

bool allows_programs(const Path& path) {
  struct statvfs mount{};
  return ::statvfs(path.text().c_str(), &mount) != 0 || (mount.f_flag & ST_NOEXEC) == 0;
}

// The link itself, which still leads to this program after a package update has replaced its file.
Path own_program() {
  return Path("/proc/self/exe");
}

std::string processor_name() {
  utsname system{};
  ::uname(&system);
  return system.machine;
}

unsigned core_count() {
  cpu_set_t allowed{};
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return std::max(1U, std::thread::hardware_concurrency());
  return static_cast<unsigned>(CPU_COUNT(&allowed));
}

// By default glibc raises this threshold to the largest block seen, and each thread then keeps such blocks.
void keep_memory_small() {
#ifdef M_MMAP_THRESHOLD
  ::mallopt(M_MMAP_THRESHOLD, 128 * 1024);
#endif
}

}  // namespace kitprobe
