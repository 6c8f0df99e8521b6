#include "probe/proof/head_start.h"

#include <thread>

#include "tests/unit/fake_host.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

// A machine on which one run has passed, and whose program prints how often it has been started.
struct WarmMachine : FakeHost {
  WarmMachine() {
    host.environment.set("TOKEN", "secret");
    add_program("/build/checks", [&count = starts](const Command& command) {
      return Outcome{.out = std::to_string(++count) + command.environment.get("PRESET")};
    });
    const HeadStart first(host, "key");
    first.run(checks());
    first.remember(1);
  }

  Command checks(const std::string& variable = "a") const {
    Command command{posix("/build/checks"), {"run", "0", "launch"}, host.environment, posix("/build")};
    command.environment.set("PRESET", variable);
    command.runs_on_gpu = true;
    return command;
  }

  std::atomic<int> starts = 0;
};

}  // namespace

TEST_CASE("a head start is started once, and serves the same command once") {
  const WarmMachine machine;
  const HeadStart second(machine.host, "key");
  CHECK(second.run(machine.checks()).out == "2a");
  CHECK(second.run(machine.checks()).out == "3a");
}

TEST_CASE("a head start does not serve a command with another environment") {
  const WarmMachine machine;
  CHECK(HeadStart(machine.host, "key").run(machine.checks("b")).out == "3b");
}

TEST_CASE("a head start does not serve a program that has been built again since") {
  WarmMachine machine;
  const HeadStart second(machine.host, "key");
  while (machine.starts < 2) std::this_thread::yield();
  machine.add_program("/build/checks", prints("new"));
  CHECK(second.run(machine.checks()).out == "new");
}

TEST_CASE("another request starts nothing early") {
  const WarmMachine machine;
  HeadStart(machine.host, "other").remember(1);
  CHECK(machine.starts == 1);
}

TEST_CASE("a head start stores none of the user's own variables") {
  const WarmMachine machine;
  const std::string stored = machine.host.tool_cache.look_up("head start for key").value_or(Outcome()).out;
  CHECK(contains(stored, "PRESET=a"));
  CHECK_FALSE(contains(stored, "secret"));
}

}  // namespace kitprobe
