#include "probe/daemon/inspection.h"

#include "probe/cache/stamps.h"
#include "probe/daemon/recording_files.h"
#include "probe/daemon/trusted_files.h"
#include "probe/report/formats.h"
#include "probe/system/service.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/lists.h"
#include "toolchains/libraries/detect.h"

namespace kitprobe {
namespace {

Host host_with(const Host& host, const TrustedFiles& files) {
  return host.with(files, files.without_open_dirs(host.environment));
}

Paths configuration_files(const Files& files, const Invocation& invocation) {
  Paths paths{invocation.config_file.value_or(invocation.dir / "kitprobe.json"), invocation.dir / user_presets_name,
              invocation.dir / "CMakePresets.json"};
  append(paths, glob(files, invocation.dir / own_dir_name, "*"));
  return paths;
}

void require_closed_configuration(const TrustedFiles& files, const Invocation& invocation) {
  for (const Path& file : configuration_files(files, invocation)) files.require_closed(file);
}

Strings describe(const GpuSurvey& survey) {
  Strings parts{survey.driver_version.text(), survey.driver_library.text(), survey.fault ? survey.fault->message : ""};
  if (survey.lost) parts.push_back(survey.lost->evidence);
  for (const Gpu& gpu : survey.visible()) {
    const Finding* fault = first_error(gpu.health);
    parts.push_back(gpu.uuid + (fault == nullptr ? "" : fault->message));
  }
  return parts;
}

}  // namespace

Scan scan_machine(const Context& context, const Invocation& invocation) {
  const RecordingFiles recorder(context.host.files);
  const TrustedFiles files(recorder);
  const Host host = host_with(context.host, files);
  Scan scan{.run = {.details = DaemonDetails()}};
  Run& run = scan.run;
  Strings assumptions{state_of(files, configuration_files(files, invocation))};
  run_catching_errors(run, [&] {
    require_closed_configuration(files, invocation);
    const Project project = open_project(host, invocation);
    for (const Path& included : project.catalog.files) files.require_closed(included);
    run.config = project.config;
    scan.needs = project.needs;
    SearchOptions search = project.search_options(files, !run.config.overrides_record);
    // A request may ask for any library.
    search.libraries = map_to(library_kinds(), [](const LibraryKind& kind) { return std::string(kind.name); });
    const Inventory& inventory = take_inventory(host, search, run);
    const Pairing pairing = project.pairing(host, inventory);
    const std::vector<Kit> kits = pairing.all_kits();
    run.evidence.kits = list_untried(host, kits);
    run.add(pairing.why_no_kit(kits));
    run.add(why_other_kits_are_missing(host, project, inventory));
    append(assumptions, describe(inventory.gpu));
    assumptions.push_back(state_of(files, project.catalog.files));
    scan.gpu_is_in_use =
        run.config.wanted().gpu != GpuMode::off && std::ranges::any_of(inventory.gpu.visible(), &Gpu::is_in_use);
  });
  run.add(files.findings());
  scan.watched_paths = recorder.watched_paths();
  scan.assumptions = digest(assumptions);
  Run installed = run;
  installed.config.kits.clear();  // the GPUs' health comes and goes, and what matters of it is among the premises
  scan.outcome = digest({as_json(report_of("serve", installed))});
  return scan;
}

ProofRun prove_machine(const Context& context, const Invocation& invocation) {
  const TrustedFiles files(context.host.files);
  const Host host = host_with(context.host, files);
  const WallTime started = std::chrono::system_clock::now();
  const bool is_root = !host.is_windows() && !ordinary_user_id();
  ProofRun proof;
  Run& run = proof.run;
  run_catching_errors(run, [&] {
    require_closed_configuration(files, invocation);
    for (const Path& included : load_catalog(host, invocation.dir).files) files.require_closed(included);
    validate({host, context.cache, context.progress, is_root ? &context.host.files : nullptr}, invocation,
             {.proof = {.lists_inputs = true}}, run);
  });
  run.add(files.findings());
  proof.decision = decide(run.config, run.evidence);

  const auto& [inventory, findings, kits, is_incomplete] = run.evidence;
  for (const KitEvidence& kit : kits) append(proof.inputs, kit.proof ? kit.proof->inputs : Paths());
  if (inventory && !inventory->gpu.driver_library.empty()) proof.inputs.push_back(inventory->gpu.driver_library);
  proof.state_of_inputs = state_of(context.host.files, proof.inputs);
  proof.finished = std::chrono::system_clock::now();

  // The state above was taken after the proof, so it vouches only for files that did not change until then.
  const auto has_changed = [&](const Path& input) {
    const auto changed = change_time(input);
    return changed ? *changed >= started && *changed <= proof.finished : proof.decision.exit == Exit::ok;
  };
  const bool tools_differ =
      !kits.empty() && kits[0].kit && fingerprint_of(files, host.environment, *kits[0].kit) != kits[0].fingerprint;
  proof.inputs_changed = tools_differ || std::ranges::any_of(proof.inputs, has_changed);
  return proof;
}

}  // namespace kitprobe
