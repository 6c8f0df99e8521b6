#include "probe/proof/runner.h"

#include "probe/proof/causes.h"
#include "probe/report/report.h"
#include "tests/unit/fake_host.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

std::string event(const std::string& kind, const std::string& check, const std::string& more = "") {
  return "\n{\"protocol\":1,\"event\":\"" + kind + R"(","check":")" + check + '"' + more + "}\n";
}

std::string passing(const std::string& check) {
  return event("started", check) + event("passed", check, R"(,"seconds":0.25)");
}

// A program of the suite that ends in these ways, one for each time that it is started.
struct ScriptedSuite : FakeHost {
  explicit ScriptedSuite(const std::vector<Outcome>& runs) {
    add_program("/build/checks", [this, runs](const Command&) { return runs.at(commands().size() - 1); });
  }

  SuiteProgram program() const { return {host, posix("/build/checks"), host.environment}; }
  CheckResults run_checks() const { return program().run({"a", "b", "c"}, 1); }
  std::string statuses() const {
    return join(map_to(run_checks(), [](const CheckResult& one) { return std::string(name_of(one.check.status)); }),
                " ");
  }
  Strings command_lines() const {
    return map_to(commands(), [](const Command& command) { return join(command.arguments, " "); });
  }
};

}  // namespace

TEST_CASE("checks that pass share one process, and bring back what they saw") {
  const ScriptedSuite suite({{.out = event("observed", "a", R"(,"key":"devices","value":"2")") + passing("a") +
                                     passing("b") + passing("c")}});
  const CheckResults results = suite.run_checks();
  REQUIRE(results.size() == 3);
  CHECK(results[0].observed == Variables{{"devices", "2"}});
  CHECK(results[1].observed.empty());
  CHECK(results[2].check.status == Status::passed);
  CHECK(results[2].check.gpu == 1);
  CHECK(results[2].check.seconds == 0.25);
  CHECK(suite.command_lines() == Strings{"run 1 a b c"});
}

TEST_CASE("a wrong answer points at the hardware or the toolkit as its check says, and SMs not reached are named") {
  const auto observed = [](const std::string& check, const std::string& key, const std::string& value) {
    return event("observed", check, R"(,"key":")" + key + R"(","value":")" + value + '"');
  };
  const ScriptedSuite suite({{.out = observed("a", "suspect", "hardware") + observed("a", "wrong-sms", "17") +
                                     event("failed", "a") + observed("b", "suspect", "toolkit") + event("failed", "b") +
                                     observed("c", "sms-reached", "66 of 132") + passing("c")}});
  const CheckResults results = suite.run_checks();
  const GpuSurvey survey;
  const BuildRecord build;
  const CheckSurroundings surroundings{suite.host, suite.host.environment, survey, nullptr, build};
  CHECK(cause_of(results.at(0), surroundings).message ==
        "The check a on GPU 1 gave a wrong answer on SM 17 only, which points at the hardware.");
  CHECK(cause_of(results.at(1), surroundings).message ==
        "The check b on GPU 1 gave a wrong answer on every SM, which points at the toolkit.");
  CHECK(remarks_on(results.at(1), surroundings).empty());
  CHECK(remarks_on(results.at(2), surroundings).at(0).evidence == "c ran on 66 of 132");
}

TEST_CASE("a crash is one check's result, and the rest run in a new process") {
  const ScriptedSuite suite(
      {{Ending::signalled, 11, passing("a") + event("started", "b"), "boom"}, {.out = passing("c")}});
  const CheckResults results = suite.run_checks();
  CHECK(results.at(0).check.status == Status::passed);
  CHECK(results.at(1).check.status == Status::crashed);
  CHECK(results.at(1).check.message == "it was killed by signal 11");
  CHECK(results.at(1).output == "boom");
  CHECK(results.at(2).check.status == Status::passed);
  CHECK(suite.command_lines() == Strings{"run 1 a b c", "run 1 c"});
}

TEST_CASE("a hang on a GPU is one check's timeout, and skips the rest") {
  const ScriptedSuite suite({{Ending::timed_out, 0, event("started", "a")}, {.out = passing("b") + passing("c")}});
  CHECK(suite.statuses() == "timeout skipped skipped");
  CHECK(suite.commands().at(0).output_renews_deadline);
}

TEST_CASE("a program that exits with 0 before its checks end has not passed them") {
  CHECK(ScriptedSuite({{}, {}, {}}).statuses() == "crashed crashed crashed");
  CHECK(ScriptedSuite({{.out = passing("a")}, {.out = passing("c")}}).statuses() == "passed crashed passed");
  CHECK(ScriptedSuite({{.out = passing("a") + passing("b") + event("started", "c")}}).statuses() ==
        "passed passed crashed");
}

TEST_CASE("a program that ends badly after its last check has not passed that one") {
  const std::string all = passing("a") + passing("b") + passing("c");
  CHECK(ScriptedSuite({{Ending::signalled, 6, all}}).statuses() == "passed passed crashed");
  CHECK(ScriptedSuite({{Ending::exited, 1, all}}).statuses() == "passed passed crashed");
  CHECK(ScriptedSuite({{Ending::flooded, 0, all}}).statuses() == "passed passed crashed");
  CHECK(ScriptedSuite({{Ending::timed_out, 0, all}}).statuses() == "passed passed timeout");
}

TEST_CASE("a program that leaves after losing its context costs the next check nothing") {
  const std::string lost = event("started", "a") + event("failed", "a", R"(,"message":"bad","cuda_error":700)");
  const std::vector<Outcome> runs{{Ending::exited, 1, lost}, {.out = passing("b") + passing("c")}};
  CHECK(ScriptedSuite(runs).statuses() == "failed passed passed");
  const CheckResult first = ScriptedSuite(runs).run_checks().at(0);
  CHECK(first.runtime_error == 700);
  CHECK(first.check.message == "bad");
}

TEST_CASE("a library's chatter between the events is ignored") {
  const std::string chatter = "NCCL INFO passed\n{\"protocol\"\n{\"protocol\":1}\n[1]\n\xff\xfe no line end";
  CHECK(ScriptedSuite({{.out = chatter + passing("a") + chatter + passing("b") + passing("c") + chatter}}).statuses() ==
        "passed passed passed");
}

TEST_CASE("a pass in another protocol, for another check or on standard error does not count") {
  const std::string start = passing("a") + passing("b");
  CHECK(ScriptedSuite({{.out = start + replace_all(passing("c"), "protocol\":1", "protocol\":2")}}).statuses() ==
        "passed passed crashed");
  CHECK(ScriptedSuite({{.out = start + passing("cc")}}).statuses() == "passed passed crashed");
  CHECK(ScriptedSuite({{.out = start, .err = passing("c")}}).statuses() == "passed passed crashed");
}

TEST_CASE("output that is cut before a check's last brace never passes it") {
  const std::string whole = passing("a");
  for (std::size_t length = 0; length <= whole.rfind('}'); ++length) {
    const ScriptedSuite suite({{.out = whole.substr(0, length)}});
    CHECK(suite.program().run({"a"}, std::nullopt).at(0).check.status == Status::crashed);
  }
}

TEST_CASE("a timed run passes only if its program also ends well, and an interrupt hides no failure") {
  const auto status_of = [](const Outcome& outcome, bool is_interrupted) {
    const TimedRun timed{.duration = Seconds(90), .should_stop = [=] { return is_interrupted; }};
    const ScriptedSuite suite({outcome});
    const Status status = suite.program().run_for("a", 1, timed).check.status;
    CHECK(suite.command_lines() == Strings{"run 1 --seconds 90 a"});
    return status;
  };
  CHECK(status_of({.out = passing("a")}, false) == Status::passed);
  CHECK(status_of({.out = event("started", "a")}, false) == Status::crashed);
  CHECK(status_of({Ending::signalled, 6, passing("a")}, false) == Status::crashed);
  CHECK(status_of({Ending::stopped}, false) == Status::timeout);
  CHECK(status_of({Ending::stopped}, true) == Status::skipped);
  CHECK(status_of({Ending::stopped, 0, event("failed", "a")}, true) == Status::failed);
}

TEST_CASE("a listing parts host checks from GPU checks, and an empty or broken one is a failure") {
  const std::string listed = event("listed", "a", R"(,"place":"host")") + event("listed", "b", R"(,"place":"gpu")");
  const auto listing = ScriptedSuite({{.out = listed}}).program().list();
  CHECK(listing.host_checks == Strings{"a"});
  CHECK(listing.gpu_checks == std::vector<ListedCheck>{{"b", Schedule::parallel}});
  CHECK_FALSE(listing.failure.has_value());

  for (const Outcome& outcome : {Outcome(), Outcome{Ending::exited, 127, listed}, Outcome{Ending::not_started}}) {
    const auto broken = ScriptedSuite({outcome}).program().list();
    CHECK(broken.failure.value().check.status == Status::crashed);
    CHECK(broken.gpu_checks.empty());
  }
}

}  // namespace kitprobe
