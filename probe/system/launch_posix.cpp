// The one user of Boost.Process, which is slow to compile.

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>

// Older versions of Boost.Process lack includes of their own, so these come first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/optional.hpp>
#include <boost/type_traits.hpp>
#include <boost/version.hpp>

#define BOOST_PROCESS_USE_STD_FS
#define BOOST_PROCESS_V2_DISABLE_PIDFD_OPEN  // sandboxes and old kernels lack that call
#if BOOST_VERSION < 108200
#define BOOST_PROCESS_V2_SEPARATE_COMPILATION
#include <boost/process/v2/src.hpp>
#endif
#include <boost/process/v2/default_launcher.hpp>
#include <boost/process/v2/process.hpp>

#include "probe/system/launch.h"

namespace kitprobe {
namespace {

namespace process = boost::process::v2;

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;
};

[[noreturn]] void throw_last_error() {
  throw std::system_error(errno, std::generic_category());
}

// Where kitprobe was started with a standard stream closed, the next pipe or file would take its number. A write to
// the stand-in still fails.
bool fill_closed_streams() noexcept {
  for (int number = 0; number < 3; ++number) {
    if (::fcntl(number, F_GETFD) < 0) ::open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
  return true;
}

[[maybe_unused]] const bool filled_before_main = fill_closed_streams();

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_last_error();
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// Inputs are a few lines, which a pipe holds with no reader.
Descriptor pipe_holding(const std::string& text) {
  Pipe pipe = make_pipe();
  ::fcntl(pipe.write_end.get(), F_SETFL, O_NONBLOCK);
  if (::write(pipe.write_end.get(), text.data(), text.size()) != std::ssize(text)) throw_last_error();
  return std::move(pipe.read_end);
}

// Asio's sockets would be inherited, and a compiler would then hold the daemon's address and its clients' connections.
void close_others_on_exec() {
  constexpr int first = 3;
#ifdef SYS_close_range
  constexpr unsigned only_on_exec = 4;  // CLOSE_RANGE_CLOEXEC, of Linux 5.11
  if (::syscall(SYS_close_range, first, ~0U, only_on_exec) == 0) return;
#endif
  constexpr int more_than_are_opened = 1024;
  for (int number = first; number < more_than_are_opened; ++number) ::fcntl(number, F_SETFD, FD_CLOEXEC);
}

// What happens between fork and exec, where only async-signal-safe calls may be made.
struct ChildSetup {
  std::array<int, 3> streams;
  const char* folder;
  pid_t parent = ::getpid();

  template <typename... Ignored>
  process::error_code on_exec_setup(Ignored&&...) const {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    std::signal(SIGPIPE, SIG_DFL);
    std::signal(SIGXFSZ, SIG_DFL);
    ::setsid();
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) ::_exit(EXIT_FAILURE);  // it died before that was set
    entrust_to_reaper(::getpid());
    close_others_on_exec();
    bool ready = *folder == '\0' || ::chdir(folder) == 0;
    for (int number = 0; ready && number < 3; ++number)
      ready = ::dup2(streams[static_cast<unsigned>(number)], number) >= 0;
    return ready ? process::error_code() : process::error_code(errno, process::system_category());
  }

  // Boost would call exit(), which flushes this process's buffers a second time.
  template <typename... Ignored>
  void on_exec_error(Ignored&&...) const {
    ::_exit(EXIT_FAILURE);
  }
};

}  // namespace

Child launch(const Command& command) {
  const std::string mark = mark_for_reaper();
  Strings assignments = command.environment.assignments();
  assignments.push_back(mark);
  std::vector<const char*> variables;
  for (const std::string& assignment : assignments) variables.push_back(assignment.c_str());
  variables.push_back(nullptr);

  const Descriptor input = pipe_holding(command.input);
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  const ChildSetup setup{{input.get(), out.write_end.get(), err.write_end.get()}, command.folder.text().c_str()};

  boost::asio::io_context context;
  process::posix::default_launcher launcher;
  launcher.env = variables.data();
  process::error_code error;
  auto started = launcher(context, error, std::filesystem::path(command.program.text()), command.arguments, setup);
  if (error) {
    if (launcher.pid > 0) {
      withdraw_from_reaper(launcher.pid);
      ::waitpid(launcher.pid, nullptr, 0);
    }
    throw std::system_error(error.value(), std::generic_category());
  }
  started.detach();
  return {launcher.pid, mark, std::move(out.read_end), std::move(err.read_end)};
}

}  // namespace kitprobe
