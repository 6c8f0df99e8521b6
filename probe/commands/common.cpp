#include "probe/commands/commands.h"
#include "probe/validate/causes.h"
#include "toolchains/host/lists.h"

namespace kitprobe {

void conclude(Report& report, const Findings& findings) {
  for (const Finding& finding : findings) {
    // A broken install's warning gives way to the same finding as the root cause.
    if (finding.is_error()) {
      std::erase_if(report.findings,
                    [&](const Finding& old) { return !old.is_error() && old.message == finding.message; });
    }
    add_once(report.findings, finding);
  }
  std::ranges::stable_sort(report.findings, {}, &Finding::severity);
  report.exit = exit_status(report.findings);
}

void run_reporting_faults(Report& report, const std::function<void()>& work) {
  try {
    work();
  } catch (const Stop& stop) {
    conclude(report, {stop.finding().as(Severity::error)});
  } catch (const std::exception& error) {
    conclude(report, {{Code::internal_error, "kitprobe met a fault of its own.", error.what(), "Please report it."}});
  }
}

const Inventory& take_inventory(const Context& context, const SearchOptions& options, Report& report) {
  const Inventory& inventory = report.inventory.emplace(discover(context.host, options));
  conclude(report, inventory.problems());
  return inventory;
}

Findings lack_of_kits(const Pairing& pairing, const std::vector<Kit>& kits) {
  if (!kits.empty() && !kits.front().is_rejected()) return {};
  Findings causes = pairing.why_no_kit(kits);
  for (const Finding& finding : judge_machine(pairing.inventory.gpu, pairing.wanted, !pairing.is_without_cuda())) {
    if (finding.is_error()) causes.push_back(finding);
  }
  return causes;
}

Findings fallback_warning(const Pairing& pairing) {
  if (!pairing.is_without_cuda() || pairing.wanted.wants_no_cuda()) return {};
  return {{Code::toolkit_missing, "No CUDA toolkit was found, so the kit builds C and C++ only.", "",
           "Install a toolkit and run setup again, or say `--cuda none`.", Severity::warning}};
}

}  // namespace kitprobe
