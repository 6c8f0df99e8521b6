#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <thread>

#include "probe/system/launch.h"
#include "probe/system/real_host.h"
#include "probe/system/supervise.h"

namespace kitprobe {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;
using std::chrono::milliseconds;

// Leaves the child unreaped, which keeps its id from being given out again.
std::optional<siginfo_t> exit_of(const Child& child) {
  siginfo_t info{};
  ::waitid(P_PID, static_cast<id_t>(child.id), &info, WEXITED | WNOHANG | WNOWAIT);
  return info.si_pid == 0 ? std::nullopt : std::optional(info);
}

// Takes what either pipe holds, and closes one that has ended. Says whether either had news.
bool read_pipes(Child& child, Outcome& outcome, milliseconds wait) {
  std::array<pollfd, 2> watched{{{child.out.get(), POLLIN, 0}, {child.err.get(), POLLIN, 0}}};
  if (::poll(watched.data(), watched.size(), static_cast<int>(wait.count())) <= 0) return false;
  const auto take = [](Descriptor& pipe, std::string& text) {
    std::array<char, 65536> block;
    const ssize_t got = ::read(pipe.get(), block.data(), block.size());
    if (got > 0) text.append(block.data(), static_cast<std::size_t>(got));
    if (got == 0) pipe = Descriptor();
  };
  if (watched[0].revents != 0) take(child.out, outcome.out);
  if (watched[1].revents != 0) take(child.err, outcome.err);
  return true;
}

bool has_open_pipe(const Child& child) {
  return child.out.is_open() || child.err.is_open();
}

// Gathers output until the child exits or breaks a limit.
Outcome watch(Child& child, const Command& command) {
  Outcome outcome;
  auto deadline = Clock::now() + command.deadline;
  for (microseconds pause(50);;) {
    const auto exit = exit_of(child);
    const bool had_news = has_open_pipe(child) && read_pipes(child, outcome, milliseconds(exit ? 0 : 20));
    if (outcome.out.size() + outcome.err.size() > command.output_limit) {
      outcome.ending = Ending::flooded;
      return outcome;
    }
    if (exit && !had_news) {
      outcome.ending = exit->si_code == CLD_EXITED ? Ending::exited : Ending::signalled;
      outcome.status = exit->si_status;
      return outcome;
    }
    if (had_news && command.output_renews_deadline) deadline = Clock::now() + command.deadline;
    if (Clock::now() > deadline) {
      outcome.ending = Ending::timed_out;
      return outcome;
    }
    if (!exit && !has_open_pipe(child)) {
      std::this_thread::sleep_for(pause);
      pause = std::min<microseconds>(pause * 2, milliseconds(2));
    }
  }
}

Outcome see_through(Child& child, const Command& command) {
  Outcome outcome = watch(child, command);
  if (outcome.ending == Ending::exited && !has_open_pipe(child)) {
    kill_survivors(child);
  } else {
    kill_descendants(child);
  }
  withdraw_from_reaper(child.id);
  ::waitpid(child.id, nullptr, WNOHANG);
  return outcome;
}

}  // namespace

Outcome RealProcesses::run(const Command& command) const {
  return supervise(command, launch, kill_descendants, see_through);
}

}  // namespace kitprobe
