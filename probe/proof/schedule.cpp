#include "probe/proof/schedule.h"

#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"

namespace kitprobe {

CheckResults run_as_scheduled(const SuiteProgram& program, const std::vector<ListedCheck>& checks,
                              const GpuSurvey& survey) {
  const std::vector<Gpu> gpus = survey.visible();
  Strings parallel;
  Strings alone;
  // With one GPU every check is alone already, and a second process would only cost time.
  for (const auto& [name, schedule] : checks)
    (schedule == Schedule::alone && gpus.size() > 1 ? alone : parallel).push_back(name);

  std::vector<CheckResults> by_gpu(gpus.size());
  in_parallel(gpus.size(), program.host.jobs,
              [&](std::size_t index) { by_gpu[index] = program.run(parallel, gpus[index].ordinal); });
  CheckResults results;
  for (const CheckResults& some : by_gpu) append(results, some);
  for (const Gpu& gpu : gpus) append(results, program.run(alone, gpu.ordinal));
  return results;
}

}  // namespace kitprobe
