#include "probe/commands/commands.h"
#include "probe/proof/causes.h"
#include "probe/proof/targets.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/pins.h"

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
  for (const Finding& finding : check_machine(pairing.inventory.gpu, pairing.wanted, !pairing.is_without_cuda())) {
    if (finding.severity != Severity::note) causes.push_back(finding);
  }
  return causes;
}

std::vector<KitReport> take_other_kits(const Context& context, const Workspace& workspace, const Inventory& inventory,
                                       std::optional<ProofOptions> proof, const std::vector<Kit>& taken,
                                       Report& report) {
  std::vector<Kit> known = taken;
  std::vector<KitReport> reports;
  for (const Requirements& wanted : workspace.other_kits) {
    const Pairing pairing = workspace.pairing(context.host, inventory, wanted);
    const std::vector<Kit> kits = pairing.all_kits();
    Findings lack = lack_of_kits(pairing, kits);
    if (lack.empty() && !wanted.wants_no_cuda()) lack = missing_installs(context.host, inventory, wanted, true);
    conclude(report, lack);
    if (!lack.empty() || has(map_to(known, id_of), id_of(kits.front()))) continue;

    Kit kit = kits.front();
    if (has(map_to(known, &Kit::name), kit.name)) kit.name += "-" + id_of(kit).substr(0, 4);
    known.push_back(kit);
    if (proof) proof->wanted = wanted;
    reports.push_back(proof ? prove(context, pairing, subject_for_kit(context.host, workspace, kit, false), *proof)
                            : untried(context.host, kit));
  }
  conclude(report, errors_of(reports));
  return reports;
}

Findings fallback_warning(const Pairing& pairing) {
  if (!pairing.is_without_cuda() || pairing.wanted.wants_no_cuda()) return {};
  return {{Code::toolkit_missing, "No CUDA toolkit was found, so the kit builds C and C++ only.", "",
           "Install a toolkit and run setup again, or say `--cuda none`.", Severity::warning}};
}

Findings errors_of(const std::vector<KitReport>& reports) {
  Findings errors;
  for (const KitReport& report : reports) {
    for (Finding finding : report.verdict == Verdict::rejected ? Findings() : report.findings) {
      const bool is_its_own = report.verdict == Verdict::failed && finding.exit == Exit::broken && finding.is_error();
      if (is_its_own) finding.message = fmt::format("{}: {}", report.name, finding.message);
      if (finding.is_error() || finding.code == Code::gpu_missing) add_once(errors, finding);
    }
  }
  return errors;
}

}  // namespace kitprobe
