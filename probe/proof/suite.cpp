#include "probe/proof/suite.h"

#include <future>
#include <mutex>

#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"

namespace kitprobe {
namespace {

using Listings = std::vector<SuiteProgram::Listing>;

SuiteProgram program_of(const Suite& suite, std::size_t index) {
  return {suite.host, suite.programs[index], suite.environment};
}

Listings list_all(const Suite& suite) {
  Listings listings(suite.programs.size());
  in_parallel(listings.size(), suite.host.jobs,
              [&](std::size_t index) { listings[index] = program_of(suite, index).list(); });
  return listings;
}

Strings gpu_checks_in(const Listings& listings) {
  Strings names;
  for (const SuiteProgram::Listing& listing : listings) append(names, listing.gpu_checks);
  return names;
}

// One slow measurement may be another program's doing, so only a second one counts.
void hold_against(const Baseline& baseline, const SuiteProgram& program, CheckResult& result) {
  if (!baseline.shortfall_of(result.check)) return;
  result = program.run({result.check.name}, result.check.gpu).front();
  if (const auto shortfall = baseline.shortfall_of(result.check)) {
    result.check.status = Status::failed;
    result.check.message = *shortfall;
    result.is_too_slow = true;
  }
}

CheckResults run_on_gpus(const Suite& suite, const SuiteProgram& program, const Strings& listed) {
  CheckResults results;
  Strings names;
  for (const std::string& name : listed) {
    const std::string wish = suite.selection.reason_to_leave_out(name, suite.cuda);
    if (wish.empty() && suite.reason_to_skip_gpus.empty()) {
      names.push_back(name);
    } else {
      results.push_back({.check = {.name = name,
                                   .message = wish.empty() ? suite.reason_to_skip_gpus : wish,
                                   .is_left_out = !wish.empty()}});
    }
  }
  if (names.empty()) return results;

  // A GPU in an exclusive mode admits one process, and a timed check needs it alone.
  static std::mutex one_program_at_a_time;
  const std::scoped_lock lock(one_program_at_a_time);
  const std::vector<Gpu> gpus = suite.survey.visible();
  std::vector<CheckResults> by_gpu(gpus.size());
  in_parallel(gpus.size(), suite.host.jobs,
              [&](std::size_t index) { by_gpu[index] = program.run(names, gpus[index].ordinal); });
  for (const CheckResults& some : by_gpu) append(results, some);
  for (CheckResult& result : results) {
    if (!suite.baseline) break;
    hold_against(*suite.baseline, program, result);
    result.check.baseline = suite.baseline->rate_of(result.check);
  }
  return results;
}

CheckResults run_program(const Suite& suite, const SuiteProgram& program, const SuiteProgram::Listing& listing) {
  if (listing.failure) return {*listing.failure};
  auto on_gpus = std::async(std::launch::async, [&] { return run_on_gpus(suite, program, listing.gpu_checks); });
  CheckResults results = program.run(listing.host_checks, std::nullopt);
  append(results, on_gpus.get());
  return results;
}

}  // namespace

Strings Suite::gpu_checks() const {
  return gpu_checks_in(list_all(*this));
}

CheckResults Suite::run() const {
  const Listings listings = list_all(*this);
  const auto started = [](const SuiteProgram::Listing& listing) { return !listing.failure; };
  // The names of a program that did not start are not known.
  if (is_whole && std::ranges::all_of(listings, started)) selection.require_sense(gpu_checks_in(listings), cuda);

  std::vector<CheckResults> by_program(programs.size());
  in_parallel(programs.size(), host.jobs, [&](std::size_t index) {
    by_program[index] = run_program(*this, program_of(*this, index), listings[index]);
  });
  CheckResults results;
  for (const CheckResults& some : by_program) append(results, some);
  return results;
}

}  // namespace kitprobe
