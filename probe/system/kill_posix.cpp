#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>

#include "probe/system/descriptor.h"
#include "probe/system/kill.h"
#include "probe/system/process_table.h"
#include "probe/system/unix_calls.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

void kill_all(const Descendants& wanted) {
  constexpr int most_rounds = 50;  // a process stuck in a driver cannot die, and must not hold kitprobe up
  for (const pid_t leader : wanted.sessions) ::kill(-leader, SIGKILL);
  for (int round = 0; round < most_rounds; ++round) {
    bool found = false;
    for (const pid_t id : all_processes()) {
      if (is_live_descendant(id, wanted)) found = ::kill(id, SIGKILL) == 0 || found;
    }
    if (!found) return;
    ::usleep(2000);
  }
}

Descendants descendants_of(const ProcessTree& tree) {
  return {{tree.leader}, tree.mark + '\0'};
}

// Otherwise the reaper would keep kitprobe's locks, sockets and output open.
void close_all_but_input() {
  if (close_from(1)) return;
  constexpr int more_than_are_opened = 1024;
  for (int number = 1; number < more_than_are_opened; ++number) ::close(number);
}

// The socket delivers each session's id when it starts, and the negated id when it ends. It closes when kitprobe dies.
// This runs after a fork among threads, so it takes no lock but malloc's, which the C library makes safe.
[[noreturn]] void run_reaper(int line, Descendants all) {
  ::setsid();                // survive a kill of kitprobe's process group
  rename_process("reaper");  // survive a kill by name; on macOS, `killall -9 kitprobe` still kills it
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
  std::array<Descriptor, 2> ends = unix_stream_pair();
  if (!ends[0].is_open()) return;
  reaper().line = std::move(ends[0]);
  const pid_t id = ::fork();
  if (id == 0) run_reaper(ends[1].get(), {.mark = reaper().start_of_marks});
  reaper().id = id;
  if (id > 0) std::atexit(dismiss_reaper);
}

}  // namespace

void kill_descendants(const ProcessTree& tree) {
  kill_all(descendants_of(tree));
}

void kill_survivors(const ProcessTree& tree) {
  ::kill(-tree.leader, SIGKILL);
  const Descendants wanted = descendants_of(tree);
  if (std::ranges::any_of(processes_after(tree.leader), [&](pid_t id) { return is_live_descendant(id, wanted); }))
    kill_all(wanted);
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
