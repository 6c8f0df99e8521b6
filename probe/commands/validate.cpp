#include "presets/macros.h"
#include "probe/commands/commands.h"
#include "probe/project/recorded_kit.h"
#include "probe/proof/targets.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/pins.h"

namespace kitprobe {
namespace {

const Preset& preset_named(const Catalog& catalog, const std::string& name) {
  const Preset* preset = catalog.find(PresetKind::configure, name);
  if (preset != nullptr && !preset->is_hidden()) return *preset;
  Strings usable;
  for (const Preset& other : catalog.presets) {
    if (other.kind() == PresetKind::configure && !other.is_hidden()) usable.push_back(other.name());
  }
  throw Stop({Code::preset_missing,
              preset ? fmt::format("The preset \"{}\" is hidden, so CMake cannot use it.", name)
                     : fmt::format("{} has no configure preset \"{}\".", catalog.folder, name),
              usable.empty() ? "it has none" : excerpt("it has " + join(usable, ", ")), "Name one of its presets."});
}

KitReport prove_preset(const Context& context, const Workspace& workspace, const Pairing& pairing, const Preset& preset,
                       const ProofOptions& options) {
  const Host& host = context.host;
  const auto kit = workspace.record ? std::optional(unchanged_kit(pairing, *workspace.record)) : std::nullopt;
  if (kit && kit->is_rejected()) return untried(host, *kit);
  require_current_options(workspace, preset);
  const Subject subject =
      kit ? subject_for_written(host, workspace, preset, *kit) : subject_for_foreign(pairing, workspace, preset);
  require_accepted_presets(host, subject.recipe.cmake, workspace.catalog);

  KitReport report = prove(context, pairing, subject, options);
  report.preset = preset.name();
  report.build_folder = subject.recipe.preset.build_folder;
  return report;
}

std::vector<KitReport> prove_best(const Context& context, const Workspace& workspace, const Pairing& pairing,
                                  const ProofOptions& proof, bool all, Report& report) {
  const Host& host = context.host;
  const std::vector<Kit> kits = pairing.all_kits();
  auto reports = map_to(kits, [&](const Kit& kit) { return untried(host, kit); });
  Findings lack = lack_of_kits(pairing, kits);
  // Only setup falls back on a CPU kit.
  if (lack.empty() && !workspace.wanted.wants_no_cuda())
    lack = missing_installs(host, pairing.inventory, workspace.wanted, true);
  if (!lack.empty()) {
    conclude(report, lack);
  } else if (all) {
    reports = prove_each(context, workspace, pairing, kits, proof);
    conclude(report, errors_of(reports));
  } else {
    reports.front() = prove(context, pairing, subject_for_kit(host, workspace, kits.front(), true), proof);
    conclude(report, reports.front().findings);
  }
  return reports;
}

}  // namespace

void validate(const Context& context, const Invocation& invocation, const ValidateOptions& options, Report& report) {
  const Host& host = context.host;
  std::vector<KitReport>& reports = report.kits.emplace();
  const std::string name = options.preset.empty() ? std::string(alias_name) : options.preset;
  Workspace workspace = open_workspace(host, invocation, name, GpuMode::require);
  const bool has_own_preset = workspace.catalog.find(PresetKind::configure, name) != nullptr;
  const bool uses_preset = !options.preset.empty() || (has_own_preset && !options.all && !workspace.flags_choose);
  const Preset* preset = uses_preset ? &preset_named(workspace.catalog, name) : nullptr;
  if (uses_preset) {
    workspace.flags_choose = false;  // they are held against the preset's kit instead
  } else {
    workspace.gather_heritage(host);
    conclude(report, workspace.findings);
  }

  const Inventory& inventory = take_inventory(context, workspace.search_options(host.files), report);
  const Pairing pairing = workspace.pairing(host, inventory);
  ProofOptions proof{workspace.wanted,
                     workspace.plan.request.search,
                     options.tries_project,
                     invocation.level,
                     {options.only, options.skip, workspace.skips},
                     options.baseline,
                     options.only_lists};
  if (options.only_lists) proof.wanted.gpu = GpuMode::off;
  report.lists_checks = options.only_lists;
  if (preset != nullptr) {
    reports.push_back(prove_preset(context, workspace, pairing, *preset, proof));
    conclude(report, reports.front().findings);
  } else {
    reports = prove_best(context, workspace, pairing, proof, options.all, report);
  }
  if (options.only_lists || !options.preset.empty()) return;

  std::vector<Kit> taken;
  for (const KitReport& entry : reports) {
    if (entry.kit && !entry.checks.empty()) taken.push_back(*entry.kit);
  }
  put_among(reports, take_other_kits(context, workspace, inventory, proof, taken, report));
}

}  // namespace kitprobe
