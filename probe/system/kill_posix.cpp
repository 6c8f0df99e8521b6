#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <set>

#include "probe/system/descriptor.h"
#include "probe/system/kill.h"
#include "probe/system/real_host.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

// The processes in any of these sessions, and those with this text in their environment.
struct Descendants {
  std::set<pid_t> sessions;
  std::string mark;
};

bool is_live_descendant(const Files& files, const Path& process, const Descendants& wanted) {
  // /proc/ID/stat reads "ID (NAME) STATE PARENT GROUP SESSION …", and a name may hold anything.
  const std::string status = read_text(files, process / "stat").value_or("");
  const auto fields = split(std::string_view(status).substr(status.rfind(')') + 1), " ");
  if (fields.size() < 4 || fields[0] == "Z") return false;
  return wanted.sessions.contains(parse_int(fields[3]).value_or(-1)) ||
         contains(read_text(files, process / "environ").value_or(""), wanted.mark);
}

void kill_all(const Descendants& wanted) {
  constexpr int most_rounds = 50;  // a process stuck in a driver cannot die, and must not hold kitprobe up
  for (const pid_t leader : wanted.sessions) ::kill(-leader, SIGKILL);
  const RealFiles files;
  const Path processes("/proc");
  for (int round = 0; round < most_rounds; ++round) {
    bool found = false;
    for (const std::string& name : files.list(processes)) {
      const auto id = parse_int(name);
      if (id && is_live_descendant(files, processes / name, wanted)) found = ::kill(*id, SIGKILL) == 0 || found;
    }
    if (!found) return;
    ::usleep(2000);
  }
}

Descendants descendants_of(const ProcessTree& tree) {
  return {{tree.leader}, tree.mark + '\0'};
}

// Process ids are assigned in order, and /proc/loadavg ends with the latest. If in doubt, this returns true.
bool may_have_survivors(const ProcessTree& tree) {
  constexpr int most_to_try = 200;  // past that, listing /proc is quicker
  const RealFiles files;
  const std::string load = read_text(files, Path("/proc/loadavg")).value_or("");
  const int latest = parse_int(trim(std::string_view(load).substr(load.rfind(' ') + 1))).value_or(0);
  if (latest < tree.leader || latest - tree.leader > most_to_try) return true;
  for (pid_t id = tree.leader + 1; id <= latest; ++id) {
    if (is_live_descendant(files, Path(fmt::format("/proc/{}", id)), descendants_of(tree))) return true;
  }
  return false;
}

// Otherwise the reaper would keep kitprobe's locks, sockets and output open.
void close_all_but_input() {
#ifdef SYS_close_range
  if (::syscall(SYS_close_range, 1, ~0U, 0) == 0) return;
#endif
  constexpr int more_than_are_opened = 1024;
  for (int number = 1; number < more_than_are_opened; ++number) ::close(number);
}

// The socket delivers each session's id when it starts, and the negated id when it ends. It closes when kitprobe dies.
// This runs after a fork among threads, so it takes no lock but malloc's, which the C library makes safe.
[[noreturn]] void run_reaper(int line, Descendants all) {
  ::setsid();                      // survive a kill of kitprobe's process group
  ::prctl(PR_SET_NAME, "reaper");  // survive a kill by name
  ::dup2(line, STDIN_FILENO);
  close_all_but_input();
  for (pid_t session = 0; ::recv(STDIN_FILENO, &session, sizeof session, MSG_WAITALL) > 0;) {
    if (session > 0) all.sessions.insert(session);
    all.sessions.erase(-session);
  }
  kill_all(all);
  ::_exit(EXIT_SUCCESS);
}

struct Reaper {
  // Includes the time, since a kitprobe in a container may have the same process id.
  std::string start_of_marks =
      fmt::format("KITPROBE_CHILD_OF_{}={}-", ::getpid(), std::chrono::steady_clock::now().time_since_epoch().count());
  unsigned marks = 0;
  Descriptor line;
  std::atomic<pid_t> id = -1;  // 0 once it is dismissed

  void tell(pid_t session) const { ::send(line.get(), &session, sizeof session, MSG_NOSIGNAL | MSG_DONTWAIT); }
};

// Never destroyed: an interrupt may come while the process exits.
Reaper& reaper() {
  static auto* const one = new Reaper;
  return *one;
}

void start_reaper() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  const Descriptor far_end(ends[1]);
  reaper().line = Descriptor(ends[0]);
  const pid_t id = ::fork();
  if (id == 0) run_reaper(far_end.get(), {.mark = reaper().start_of_marks});
  reaper().id = id;
  if (id > 0) std::atexit(dismiss_reaper);
}

}  // namespace

void kill_descendants(const ProcessTree& tree) {
  kill_all(descendants_of(tree));
}

void kill_survivors(const ProcessTree& tree) {
  ::kill(-tree.leader, SIGKILL);
  if (may_have_survivors(tree)) kill_descendants(tree);
}

std::string mark_for_reaper() {
  if (reaper().id < 0) start_reaper();
  return reaper().start_of_marks + std::to_string(reaper().marks++);
}

void entrust_to_reaper(pid_t child) {
  reaper().tell(child);
}

void withdraw_from_reaper(pid_t child) {
  reaper().tell(-child);
}

// If it exited on its own, it would stay a zombie in a container whose first process reaps nothing.
void dismiss_reaper() {
  const pid_t id = reaper().id.exchange(0);
  if (id <= 0) return;
  ::kill(id, SIGKILL);
  ::waitpid(id, nullptr, 0);
}

}  // namespace kitprobe
