#include <random>

#include "probe/verdict/decide.h"
#include "tests/unit/machine.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

CheckResult result_on(std::optional<int> gpu, Status status = Status::passed) {
  return {.check = {.name = "check", .status = status, .gpu = gpu}};
}

CheckResult failure_on(std::optional<int> gpu, Code cause, int runtime_error = 0) {
  CheckResult result = result_on(gpu, Status::failed);
  result.runtime_error = runtime_error;
  result.findings = {general_finding(cause, result.check.label())};
  return result;
}

// A proof of one kit, which passes on every GPU until a test changes it.
struct Case {
  explicit Case(int gpus, GpuMode mode = GpuMode::require) : config{.kit_requests = {{.gpu = mode}}} {
    proof.not_on_a_gpu = {result_on(std::nullopt)};
    proof.gpus.driver_version = {580};
    proof.built_with = {parse_architectures("90"), {"17"}, "Ninja"};
    for (int ordinal = 0; ordinal < gpus; ++ordinal) {
      proof.gpus.gpus.emplace_back(h100()).ordinal = ordinal;
      proof.on_gpus[ordinal] = {result_on(ordinal)};
    }
  }

  Decision decided() const {
    return decide(config, {.findings = findings,
                           .kits = {{.role = role, .proof = std::make_shared<const ProofEvidence>(proof)}}});
  }
  std::string verdict() const { return std::string(name_of(decided().kits.at(0).verdict)); }

  Config config;
  ProofEvidence proof;
  Findings findings;
  Role role = Role::chosen;
};

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  int below(std::size_t count) { return static_cast<int>(engine_() % count); }
  template <typename Value>
  Value one_of(std::initializer_list<Value> values) {
    return *(values.begin() + below(values.size()));
  }

 private:
  std::mt19937 engine_;
};

// Adds one piece of bad news, at any place among the evidence that is there.
void add_fault(Dice& dice, Case& to) {
  std::vector<Gpu>& gpus = to.proof.gpus.gpus;
  const int kind = gpus.empty() ? dice.below(4) : dice.below(9);
  if (kind == 0) to.proof.not_on_a_gpu.push_back(failure_on(std::nullopt, Code::identity_mismatch));
  if (kind == 1) to.findings.push_back(general_finding(dice.one_of({Code::cmake_missing, Code::presets_outdated}), ""));
  if (kind == 2) to.proof.gpus.lost = general_finding(Code::gpu_lost, "");
  if (kind == 3) to.proof.gpus.fault = general_finding(Code::driver_unresponsive, "");
  if (kind < 4) return;
  const int gpu = dice.below(gpus.size());
  if (kind == 4) {
    gpus.at(static_cast<std::size_t>(gpu)).health.push_back(general_finding(Code::ecc_errors, ""));
    return;
  }
  const auto [cause, error] = dice.one_of<std::pair<Code, int>>({{Code::gpu_busy, 2},
                                                                 {Code::gpu_exclusive, 46},
                                                                 {Code::ecc_errors, 214},
                                                                 {Code::cuda_error, 700},
                                                                 {Code::wrong_result, 0}});
  CheckResults& results = to.proof.on_gpus[gpu];
  results.insert(results.begin() + dice.below(results.size() + 1), failure_on(gpu, cause, error));
}

void add_requirement(Dice& dice, Requirements& to) {
  Requirements more;
  const int kind = dice.below(8);
  if (kind == 0) more.gpu_count = 1 + dice.below(5);
  if (kind == 1) more.gpu_name = dice.one_of({"H100", "A100"});
  if (kind == 2) more.gpu_memory_gib = dice.one_of({16.0, 200.0});
  if (kind == 3) more.driver = parse_versions(dice.one_of({">=550", ">=600"}));
  if (kind == 4) more.standard = dice.one_of({17, 20});
  if (kind == 5) more.architectures = parse_architectures(dice.one_of({"80", "90"}));
  if (kind == 6) more.generator = dice.one_of({Generator::ninja, Generator::make});
  if (kind == 7) to.gpu = GpuMode::require;
  to = to.over(more);
}

Case random_case(Dice& dice) {
  Case made(dice.below(5), dice.one_of({GpuMode::require, GpuMode::automatic, GpuMode::off}));
  made.role = dice.one_of({Role::chosen, Role::required});
  made.config.goal = dice.one_of({Goal::kit_and_gpus, Goal::kit});
  for (int faults = dice.below(3); faults > 0; --faults) add_fault(dice, made);
  return made;
}

// 0 is best, then 3, then 1.
int badness_of(const Case& one) {
  return std::array{0, 2, 3, 1}.at(static_cast<std::size_t>(one.decided().exit));
}

constexpr unsigned seeds = 1000;

}  // namespace

TEST_CASE("a kit is proven only by passed checks on every GPU, with none skipped") {
  CHECK(Case(2).verdict() == "proven");
  CHECK(Case(0, GpuMode::automatic).verdict() == "built");
  Case two(2);
  SECTION("one GPU ran nothing") {
    two.proof.on_gpus.erase(1);
  }
  SECTION("a check on a GPU was skipped") {
    two.proof.on_gpus[0].push_back(result_on(0, Status::skipped));
  }
  SECTION("a check on the host was skipped") {
    two.proof.not_on_a_gpu.push_back(result_on(std::nullopt, Status::skipped));
  }
  SECTION("a third GPU is lost") {
    two.proof.gpus.lost = general_finding(Code::gpu_lost, "");
  }
  CHECK(two.verdict() == "built");
  CHECK(two.decided().exit == Exit::broken);
}

TEST_CASE("a check that went wrong fails the kit and the command, even where no cause was found") {
  for (const Status status : {Status::failed, Status::timeout, Status::crashed}) {
    Case one(1, GpuMode::automatic);
    one.proof.not_on_a_gpu.push_back(result_on(std::nullopt, status));
    CHECK(one.verdict() == "failed");
    CHECK(one.decided().exit == Exit::broken);
  }
}

TEST_CASE("a check that does not apply or was left out neither proves a kit nor keeps it from being proven") {
  Case one(1);
  one.proof.on_gpus[0].push_back({{.name = "peer", .gpu = 0, .is_inapplicable = true}});
  CHECK_FALSE(one.decided().kits.at(0).is_partial);
  one.proof.not_on_a_gpu.push_back({{.name = "copy", .is_left_out = true}});
  CHECK(one.verdict() == "proven");
  CHECK(one.decided().kits.at(0).is_partial);
  one.proof.on_gpus[0].erase(one.proof.on_gpus[0].begin());
  CHECK(one.verdict() == "built");
}

TEST_CASE("a busy GPU does not hide a broken one, and one fault of a GPU is told once") {
  Case two(2);
  two.proof.on_gpus[0] = {failure_on(0, Code::gpu_busy, 2), failure_on(0, Code::gpu_busy, 2)};
  CHECK(two.decided().exit == Exit::unmet);
  CHECK(two.verdict() == "built");
  two.proof.on_gpus[1] = {failure_on(1, Code::ecc_errors, 214), failure_on(1, Code::cuda_error, 700)};
  CHECK(two.decided().exit == Exit::broken);
  CHECK(codes_of(two.decided().findings) == Strings{"gpu-busy", "ecc-errors"});
}

TEST_CASE("more failing evidence never improves the exit status") {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    Case one = random_case(dice);
    for (int step = 0; step < 4; ++step) {
      const int before = badness_of(one);
      add_fault(dice, one);
      REQUIRE(badness_of(one) >= before);
    }
  }
}

TEST_CASE("one more requirement never improves the exit status") {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    Case one = random_case(dice);
    for (int step = 0; step < 4; ++step) {
      const int before = badness_of(one);
      add_requirement(dice, one.config.kit_requests[0]);
      REQUIRE(badness_of(one) >= before);
    }
  }
}

TEST_CASE("neither the order of the GPUs nor their numbers change the decision") {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    Case one = random_case(dice);
    add_fault(dice, one);
    const Decision before = one.decided();
    std::vector<Gpu>& gpus = one.proof.gpus.gpus;
    std::ranges::shuffle(gpus, std::mt19937(seed));
    REQUIRE(one.decided().findings == before.findings);

    auto by_old_number = std::exchange(one.proof.on_gpus, {});
    for (int ordinal = 0; Gpu& gpu : gpus) {
      for (CheckResult& result : one.proof.on_gpus[ordinal] = by_old_number[gpu.ordinal.value()])
        result.check.gpu = ordinal;
      gpu.ordinal = ordinal++;
    }
    const Decision after = one.decided();
    REQUIRE(after.exit == before.exit);
    REQUIRE(after.kits.at(0).verdict == before.kits.at(0).verdict);
    REQUIRE(std::ranges::is_permutation(codes_of(after.findings), codes_of(before.findings)));
  }
}

TEST_CASE("a wrong result that names a suspect is reported beside a vague one, and hardware rules out other kits") {
  for (const Suspect suspect : {Suspect::toolkit, Suspect::hardware}) {
    Case one(1);
    CheckResults& results = one.proof.on_gpus[0];
    results = CheckResults(4, failure_on(0, Code::wrong_result));
    for (std::size_t i = 0; i < results.size(); ++i) results[i].findings[0].message = std::to_string(i);
    results[1].suspect = results[2].suspect = suspect;
    CHECK(map_to(one.decided().findings, &Finding::message) == Strings{"0", "1"});
    CHECK(one.decided().kits.at(0).rules_out_other_kits == (suspect == Suspect::hardware));
  }
}

}  // namespace kitprobe
