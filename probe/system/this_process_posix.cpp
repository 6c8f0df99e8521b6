#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <thread>

#include "probe/system/this_process.h"
#include "toolchains/findings/finding.h"

namespace kitprobe {

Strings own_arguments(int count, char** words) {
  return {words + 1, words + count};
}

Environment own_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    environment.set(before(*entry, "="), after(*entry, "=").value_or(""));
  }
  return environment;
}

// The link itself, which still leads to this program after a package update has replaced its file.
Path own_program() {
  return Path("/proc/self/exe");
}

Path working_folder() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::current_path(error);
  if (error) {
    throw Stop({Code::file_unreadable, "The current folder is gone.", error.message(), "Change to another folder."});
  }
  return Path(folder.string());
}

std::string processor_name() {
  utsname system{};
  uname(&system);
  return system.machine;
}

unsigned core_count() {
  cpu_set_t allowed{};
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return std::max(1U, std::thread::hardware_concurrency());
  return static_cast<unsigned>(CPU_COUNT(&allowed));
}

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0;
}

bool print(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

void handle_interrupts() {
  // A closed pipe or a file size limit is then an error of one write, which leaves time to clean up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // a parent that ignores it would hide every exit status

  sigset_t interrupts;
  sigemptyset(&interrupts);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&interrupts, signal);  // nohup stays in force
  }
  pthread_sigmask(SIG_BLOCK, &interrupts, nullptr);
  std::thread([interrupts] {
    int signal = 0;
    sigwait(&interrupts, &signal);
    OnInterrupt::run_all();
    pthread_sigmask(SIG_UNBLOCK, &interrupts, nullptr);
    std::raise(signal);
  }).detach();
}

}  // namespace kitprobe
