#ifndef _WIN32

#include <unistd.h>

#include "probe/system/real_host.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

Outcome run_script(const std::string& script, Command command = {}) {
  command.program = Path("/bin/sh");
  command.arguments = {"-c", script};
  return RealProcesses().run(command);
}

}  // namespace

TEST_CASE("a child gets its directory and an input larger than a pipe, and its streams and status come back") {
  const std::string input(1'000'000, 'x');
  const Outcome outcome = run_script("cat; pwd >&2; exit 7", {.dir = Path("/"), .input = input});
  CHECK(outcome.ending == Ending::exited);
  CHECK(outcome.status == 7);
  CHECK((outcome.out == input));
  CHECK(outcome.err == "/\n");
}

TEST_CASE("a child's ending tells a signal, a deadline and a flood apart") {
  CHECK(run_script("kill -9 $$").ending == Ending::signalled);
  CHECK(run_script("sleep 60", {.deadline = Seconds(0.1)}).ending == Ending::timed_out);
  CHECK(run_script("yes", {.output_limit = 1000}).ending == Ending::flooded);
  CHECK(run_script("sleep 60 & echo done").succeeded());
}

TEST_CASE("lines that are taken come whole, and are neither kept nor counted against the limit") {
  int taken = 0;
  const auto take = [&](std::string_view line) { return line == "sample" && ++taken > 0; };
  const Outcome outcome =
      run_script("echo first; yes sample | head -n 50000; printf last", {.output_limit = 1000, .take_line = take});
  CHECK(outcome.succeeded());
  CHECK(outcome.out == "first\nlast");
  CHECK(taken == 50000);
}

TEST_CASE("a silent child can be stopped") {
  CHECK(run_script("sleep 60", {.should_stop = [] { return true; }}).ending == Ending::stopped);
}

TEST_CASE("a missing program or directory is not started, with the reason") {
  const Outcome outcome = RealProcesses().run({.program = Path("/no/such/program")});
  CHECK(outcome.ending == Ending::not_started);
  CHECK(outcome.err == "No such file or directory");
  CHECK(run_script("true", {.dir = Path("/no/such/directory")}).ending == Ending::not_started);
}

TEST_CASE("an unprivileged child runs as nobody and cannot gain privileges, or is not started") {
  const Outcome outcome =
      run_script("id -u; id -G; grep NoNewPrivs /proc/self/status >/dev/stderr", {.runs_unprivileged = true});
  if (::geteuid() != 0) {
    CHECK(outcome.ending == Ending::not_started);
    return;
  }
  CHECK(outcome.out == "65534\n65534\n");
  CHECK(outcome.err == "NoNewPrivs:\t1\n");
}

}  // namespace kitprobe

#endif
