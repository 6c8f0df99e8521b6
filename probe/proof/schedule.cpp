#include "probe/proof/schedule.h"

#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"

namespace kitprobe {
namespace {

// The driver is asked anew, since a job may have started while the suite was built.
Strings uuids_with_jobs(const SuiteProgram& program, const GpuSurvey& survey) {
  const std::vector<GpuReading> readings = survey.vendor->read_sensors(program.host, program.environment);
  return map_to(filtered(readings, &GpuReading::has_job), &GpuReading::uuid);
}

// A check that needs an idle GPU is skipped beside a job, by us or by itself. That is no fault, but must be seen.
CheckResults run_if_idle(const SuiteProgram& program, const Strings& names, const Gpu& gpu, bool has_job) {
  const auto skipped = [&](const std::string& name) {
    return CheckResult{
        .check = {
            .name = name, .message = "another job is using this GPU", .gpu = gpu.ordinal, .is_inapplicable = true}};
  };
  CheckResults results = has_job ? map_to(names, skipped) : program.run(names, gpu.ordinal);
  for (CheckResult& result : results) {
    if (!result.check.is_inapplicable) continue;
    result.findings.push_back(general_finding(Code::gpu_busy, result.check.message)
                                  .saying(fmt::format("The check {} was skipped.", result.check.label()))
                                  .as(Severity::warning));
  }
  return results;
}

}  // namespace

CheckResults run_as_scheduled(const SuiteProgram& program, const std::vector<ListedCheck>& checks,
                              const GpuSurvey& survey) {
  const std::vector<Gpu> gpus = survey.visible();
  Strings parallel;
  Strings idle;
  Strings alone;
  for (const auto& [name, schedule] : checks) {
    if (schedule == Schedule::idle) {
      idle.push_back(name);
    } else {  // with one GPU every check is alone already, and a second process would only cost time
      (schedule == Schedule::alone && gpus.size() > 1 ? alone : parallel).push_back(name);
    }
  }

  const Strings with_jobs = idle.empty() ? Strings() : uuids_with_jobs(program, survey);
  std::vector<CheckResults> by_gpu(gpus.size());
  in_parallel(gpus.size(), program.host.jobs, [&](std::size_t index) {
    const Gpu& gpu = gpus[index];
    by_gpu[index] = program.run(parallel, gpu.ordinal);
    append(by_gpu[index], run_if_idle(program, idle, gpu, has(with_jobs, gpu.uuid)));
  });
  CheckResults results;
  for (const CheckResults& some : by_gpu) append(results, some);
  for (const Gpu& gpu : gpus) append(results, program.run(alone, gpu.ordinal));
  return results;
}

}  // namespace kitprobe
