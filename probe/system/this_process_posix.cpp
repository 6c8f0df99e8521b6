#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <thread>

#include "probe/system/this_process.h"
#include "probe/system/unix_calls.h"
#include "toolchains/base/finding.h"
#include "toolchains/base/lists.h"

extern "C" char** environ;  // no header of macOS declares it

namespace kitprobe {
namespace {

bool is_ignored(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

// The signal state that the process started with.
struct Signals {
  sigset_t blocked{};
  std::vector<int> ignored;
};

constexpr std::array changed_signals{SIGPIPE, SIGXFSZ, SIGCHLD, SIGHUP};

const Signals& inherited_signals() {
  static const Signals at_start = [] {
    Signals signals;
    pthread_sigmask(SIG_BLOCK, nullptr, &signals.blocked);
    std::ranges::copy_if(changed_signals, std::back_inserter(signals.ignored), is_ignored);
    return signals;
  }();
  return at_start;
}

std::function<void()>& hangup_handler() {
  static std::function<void()> handler;
  return handler;
}

// Never destroyed, since the thread is still running when the process exits.
std::thread& interrupt_thread() {
  static auto* const thread = new std::thread;
  return *thread;
}

std::atomic<bool> is_stopping = false;

// Returns 0 if the signal is from stop_handling_interrupts().
int wait_for(const sigset_t& signals) {
  const ReceivedSignal signal = wait_for_signal(signals);
  return is_stopping && signal.sender == getpid() ? 0 : signal.number;
}

}  // namespace

Strings own_arguments(int count, char** words) {
  return {words + 1, words + count};
}

std::string host_name() {
  std::array<char, 257> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

Environment own_environment() {
  Environment environment;
  for (const char* const* entry = environ; *entry != nullptr; ++entry) {
    environment.set(before(*entry, "="), after(*entry, "=").value_or(""));
  }
  return environment;
}

Path working_dir() {
  std::error_code error;
  const std::filesystem::path dir = std::filesystem::current_path(error);
  if (error) {
    throw Stop(
        {Code::file_unreadable, "The current directory is gone.", error.message(), "Change to another directory."});
  }
  return Path(dir.string());
}

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0;
}

bool print(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

void handle_interrupts() {
  inherited_signals();
  // A closed pipe or a file size limit is then an error of one write, which leaves time to clean up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // a parent that ignores it would hide every exit status

  sigset_t interrupts;
  sigemptyset(&interrupts);
  sigaddset(&interrupts, SIGHUP);
  for (const int signal : {SIGINT, SIGTERM}) {
    if (!is_ignored(signal)) sigaddset(&interrupts, signal);
  }
  sigset_t blocked = interrupts;
  sigaddset(&blocked, SIGCHLD);  // Boost.Process handles it during a launch, which would interrupt other threads' calls
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  std::signal(SIGHUP, SIG_DFL);
  interrupt_thread() = std::thread([interrupts, under_nohup = was_ignored_at_start(SIGHUP)] {
    int signal = 0;
    while ((signal = wait_for(interrupts)) == SIGHUP) {
      auto lock = defer_interrupts();
      const auto reload = hangup_handler();
      lock.unlock();
      if (!reload && !under_nohup) break;
      if (reload) reload();
    }
    if (signal == 0) return;
    OnInterrupt::run_all();
    pthread_sigmask(SIG_UNBLOCK, &interrupts, nullptr);
    std::raise(signal);
  });
}

void stop_handling_interrupts() {
  is_stopping = true;
  pthread_kill(interrupt_thread().native_handle(), SIGHUP);
  interrupt_thread().join();
  is_stopping = false;
}

bool was_ignored_at_start(int signal) {
  return has(changed_signals, signal) ? has(inherited_signals().ignored, signal) : is_ignored(signal);
}

void restore_signals() {
  for (const int signal : changed_signals) std::signal(signal, SIG_DFL);
  for (const int signal : inherited_signals().ignored) std::signal(signal, SIG_IGN);
  pthread_sigmask(SIG_SETMASK, &inherited_signals().blocked, nullptr);
}

void on_hangup(std::function<void()> reload) {
  const auto lock = defer_interrupts();
  hangup_handler() = std::move(reload);
}

}  // namespace kitprobe
