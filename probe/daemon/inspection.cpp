#include "probe/daemon/inspection.h"

#include "presets/json.h"
#include "probe/cache/stamps.h"
#include "probe/daemon/recording_files.h"
#include "probe/daemon/trusted_files.h"
#include "probe/report/formats.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/lists.h"
#include "toolchains/libraries/detect.h"

namespace kitprobe {
namespace {

Host host_with(const Host& host, const TrustedFiles& files) {
  return host.with(files, files.without_open_folders(host.environment));
}

Paths configuration_files(const Files& files, const Invocation& invocation) {
  Paths paths{invocation.config_file.value_or(invocation.folder / "kitprobe.json"),
              invocation.folder / user_presets_name, invocation.folder / "CMakePresets.json"};
  append(paths, glob(files, invocation.folder / own_folder_name, "*"));
  return paths;
}

void require_closed_configuration(const TrustedFiles& files, const Invocation& invocation) {
  for (const Path& file : configuration_files(files, invocation)) files.require_closed(file);
}

Strings describe(const GpuSurvey& survey) {
  Strings parts{survey.driver_version.text(), survey.driver_library.text(), survey.fault ? survey.fault->message : ""};
  for (const Gpu& gpu : survey.visible()) parts.push_back(gpu.uuid);
  return parts;
}

}  // namespace

Scan scan_machine(const Context& context, const Invocation& invocation) {
  const RecordingFiles recorder(context.host.files);
  const TrustedFiles files(recorder);
  const Host host = host_with(context.host, files);
  Scan scan{.report = {.command = "serve", .kits = std::vector<KitReport>()}};
  Strings premises{state_of(files, configuration_files(files, invocation))};

  run_reporting_faults(scan.report, [&] {
    require_closed_configuration(files, invocation);
    const Workspace workspace = open_workspace(host, invocation, alias_name, GpuMode::require);
    scan.config = {workspace.wanted, workspace.plan.options};
    scan.needs = workspace.needs;
    SearchOptions search = workspace.search_options(files);
    // A request may ask for any library.
    search.libraries = map_to(library_kinds(), [](const LibraryKind& kind) { return std::string(kind.name); });
    const Inventory& inventory = take_inventory({host, context.cache, context.progress}, search, scan.report);
    const Pairing pairing = workspace.pairing(host, inventory);
    const std::vector<Kit> kits = pairing.all_kits();
    scan.report.kits = map_to(kits, [&](const Kit& kit) { return untried(host, kit); });
    conclude(scan.report, lack_of_kits(pairing, kits));
    for (const Requirements& wanted : workspace.other_kits) {
      const Pairing other = workspace.pairing(host, inventory, wanted);
      conclude(scan.report, lack_of_kits(other, other.all_kits()));
    }

    append(premises, describe(inventory.gpu));
    premises.push_back(state_of(files, workspace.catalog.files));
    scan.gpu_is_in_use =
        workspace.wanted.gpu != GpuMode::off && std::ranges::any_of(inventory.gpu.visible(), &Gpu::is_in_use);
  });
  conclude(scan.report, files.findings());
  scan.interest = recorder.interest();
  scan.premises = digest(premises);
  scan.outcome = digest({as_json(scan.report)});
  return scan;
}

ProofRun prove_machine(const Context& context, const Invocation& invocation) {
  const TrustedFiles files(context.host.files);
  const Host host = host_with(context.host, files);
  const WallTime started = std::chrono::system_clock::now();
  ProofRun run{.report = {.command = "serve"}};
  run_reporting_faults(run.report, [&] {
    require_closed_configuration(files, invocation);
    validate({host, context.cache, context.progress}, invocation, {}, run.report);
  });
  conclude(run.report, files.findings());

  const KitReport* proved = run.report.kits && !run.report.kits->empty() ? &run.report.kits->front() : nullptr;
  for (const KitReport& entry : run.report.listed_kits()) append(run.inputs, entry.inputs);
  if (run.report.inventory && !run.report.inventory->gpu.driver_library.empty()) {
    run.inputs.push_back(run.report.inventory->gpu.driver_library);
  }
  run.state_of_inputs = state_of(context.host.files, run.inputs);
  run.finished = std::chrono::system_clock::now();

  // The state above was taken after the proof, so it vouches only for files that stood still until then.
  const auto has_moved = [&](const Path& input) {
    const auto changed = change_time(input);
    return changed ? *changed >= started && *changed <= run.finished : run.report.exit == Exit::ok;
  };
  const bool tools_differ =
      proved != nullptr && proved->kit && fingerprint_of(files, host.environment, *proved->kit) != proved->fingerprint;
  run.was_disturbed = tools_differ || std::ranges::any_of(run.inputs, has_moved);
  return run;
}

}  // namespace kitprobe
