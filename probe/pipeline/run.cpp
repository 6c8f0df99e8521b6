#include "probe/pipeline/run.h"

#include "toolchains/kits/discover.h"

namespace kitprobe {

bool run_catching_errors(Run& run, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Stop& stop) {
    run.add({stop.finding().as(Severity::error)});
  } catch (const std::exception& error) {
    run.add({general_finding(Code::internal_error, error.what())});
  }
  run.evidence.is_incomplete = true;
  return false;
}

Report report_of(std::string command, const Run& run) {
  Decision decision = decide(run.config, run.evidence);
  Report report{
      std::move(command), decision.exit, std::move(decision.findings), run.evidence.inventory, {}, run.details,
      run.config.needs,   run.config.dir};
  for (std::size_t index = 0; index < decision.kits.size(); ++index)
    report.kits.push_back({run.evidence.kits[index], std::move(decision.kits[index])});
  if (const auto* daemon = report.as<DaemonDetails>(); daemon && daemon->relayed_kit)
    report.kits = {*daemon->relayed_kit};
  return report;
}

const Inventory& take_inventory(const Host& host, const SearchOptions& options, Run& run, bool with_warnings) {
  run.evidence.inventory = std::make_shared<const Inventory>(discover(host, options));
  if (with_warnings) run.add(run.evidence.inventory->problems());
  return *run.evidence.inventory;
}

}  // namespace kitprobe
