#include "probe/verdict/soak_findings.h"

#include "probe/verdict/decide.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

Soak passed_soak() {
  GpuSoak gpu{.check = {.name = "soak", .status = Status::passed, .seconds = 61, .gpu = 0}};
  gpu.rates.emplace_back().add(1, 600);
  return {.duration = Seconds(60), .gpus = {gpu}};
}

}  // namespace

TEST_CASE("a soak that lasted its time has no finding, even with no sensors") {
  CHECK(findings_of(passed_soak()).empty());
}

TEST_CASE("a soak that says that it passed, but too soon, is incomplete") {
  Soak soak = passed_soak();
  soak.gpus[0].check.seconds = 59;
  CHECK(codes_of(findings_of(soak)) == Strings{"soak-incomplete"});
}

TEST_CASE("only memory errors that came during the soak are its findings") {
  Soak soak = passed_soak();
  Increase& errors = soak.gpus[0].uncorrected_errors;
  errors.add(7);
  errors.add(std::nullopt);
  errors.add(7);
  errors.add(0);  // an administrator has reset the counter
  CHECK(findings_of(soak).empty());
  errors.add(1);
  CHECK(codes_of(findings_of(soak)) == Strings{"ecc-errors"});
}

TEST_CASE("a command that was asked for a soak, and has no evidence of one, fails") {
  const Decision decision = decide({.soak = Seconds(60), .kit_requests = {{.gpu = GpuMode::automatic}}}, {});
  CHECK(decision.exit == Exit::unmet);
  CHECK(codes_of(decision.findings) == Strings{"soak-incomplete"});
}

}  // namespace kitprobe
