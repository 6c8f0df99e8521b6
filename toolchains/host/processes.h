#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include "toolchains/base/path.h"
#include "toolchains/base/text.h"
#include "toolchains/host/environment.h"

namespace kitprobe {

using Seconds = std::chrono::duration<double>;

// The user and the group that Linux calls "nobody".
constexpr unsigned unprivileged_id = 65534;

struct Command {
  Path program;
  Strings arguments;
  Environment environment;
  Path dir;  // empty for the current one
  std::string input;
  Seconds deadline{20};
  bool output_renews_deadline = false;
  std::size_t output_limit = std::size_t{4} << 20U;
  // On POSIX, run as `unprivileged_id`, unable to gain privileges. Ends as `not_started` unless kitprobe is root.
  bool runs_unprivileged = false;
  bool runs_on_gpu = false;  // it holds a GPU until it ends
  // Sees each line of standard output as it comes. A line that it takes is not kept, nor counted against the limit.
  std::function<bool(std::string_view line)> take_line;
  // Asked many times a second. Once it says yes, the program is killed.
  std::function<bool()> should_stop;

  // The command line, quoted for a shell.
  std::string text() const;
};

enum class Ending : std::uint8_t {
  exited,
  signalled,
  timed_out,
  flooded,      // printed more than its limit
  not_started,  // the reason is in `err`
  refused,      // this host runs nothing, as with a mounted image
  stopped,      // by `should_stop`
};

struct Outcome {
  Ending ending = Ending::exited;
  int status = 0;  // the exit status, or the signal
  std::string out;
  std::string err;

  bool succeeded() const { return ending == Ending::exited && status == 0; }
  // Completes "it …", as in "was killed by signal 11".
  std::string ending_text() const;
};

class Processes {
 public:
  virtual ~Processes() = default;

  // Returns after the program and all its descendants have ended. Safe to call from several threads.
  virtual Outcome run(const Command& command) const = 0;
};

}  // namespace kitprobe
