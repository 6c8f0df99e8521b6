#include "probe/commands/commands.h"
#include "probe/images/bundle_folder.h"
#include "probe/project/recorded_kit.h"
#include "probe/proof/causes.h"
#include "probe/proof/gpu_health.h"
#include "probe/proof/suite.h"
#include "probe/proof/targets.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/stopwatch.h"
#include "toolchains/kits/pins.h"

namespace kitprobe {
namespace {

// The programs, with the suite's own shared libraries beside them.
void gather(const Files& files, const Paths& programs, Bundle& bundle) {
  bundle.programs = map_to(programs, &Path::name);
  Paths all = programs;
  for (const char* pattern : {"*.so", "*.dll"}) append(all, glob(files, programs.front().parent(), pattern));
  for (const Path& file : all) {
    auto bytes = files.read(file, 0, std::numeric_limits<std::size_t>::max());
    if (!bytes) throw Stop({Code::file_unreadable, fmt::format("{} cannot be read.", file), "", "Run it again."});
    bundle.files[file.name()] = std::move(*bytes);
  }
}

// What runs is a copy of the bytes that were checked. The bundle may be read-only, or have lost its modes in an
// archive.
Paths unpack_into(const Path& folder, const Bundle& bundle) {
  remove_tree(folder);
  make_folders(folder);
  for (const auto& [name, bytes] : bundle.files) {
    write_file(folder / name, bytes);
    make_executable(folder / name);
  }
  return map_to(bundle.programs, [&](const std::string& name) { return folder / name; });
}

Findings remarks_on(const BundleFacts& facts, const Config& config) {
  Findings remarks{{Code::built_elsewhere, fmt::format("The suite was built elsewhere, with {}.", facts.versions),
                    facts.folder.text(), "No compiler of this machine was tried."}};
  if (config.requirements.choose_a_kit() || !config.kits.empty()) {
    remarks.push_back({Code::requirement_not_checked,
                       "The requirements on the kit were not checked, since nothing was built here.",
                       "those on the driver and the GPUs were", "Give them to `kitprobe bundle`."});
  }
  return remarks;
}

}  // namespace

void bundle(const Context& context, const Invocation& invocation, const Path& folder, Report& report) {
  const Host& host = context.host;
  std::vector<KitReport>& reports = report.kits.emplace();
  require_room_for_bundle(host.files, folder);
  Workspace workspace = open_workspace(host, invocation, alias_name, GpuMode::off);
  // The GPUs that count are another machine's.
  workspace.wanted.gpu = invocation.flags.requirements.gpu.value_or(GpuMode::off);
  workspace.gather_heritage(host);
  const Inventory& inventory = take_inventory(context, workspace.search_options(host.files), report);
  const Pairing pairing = workspace.pairing(host, inventory);
  const std::vector<Kit> kits = workspace.record && !workspace.flags_choose
                                    ? std::vector{unchanged_kit(pairing, *workspace.record)}
                                    : pairing.all_kits();
  conclude(report, lack_of_kits(pairing, kits));
  if (report.exit == Exit::ok && !workspace.wanted.wants_no_cuda())
    conclude(report, missing_installs(host, inventory, workspace.wanted, true));
  if (report.exit != Exit::ok) return;

  const Kit& kit = kits.front();
  Bundle made{{folder, kit.name, versions_of(kit), kit.toolkit ? kit.toolkit->version() : Version(), kit.architectures,
               invocation.level}};
  const ProofOptions options{.wanted = workspace.wanted,
                             .search_folders = workspace.plan.request.search,
                             .level = invocation.level,
                             .selection = {.rules = workspace.skips},
                             .on_success = [&](const Paths& programs) { gather(host.files, programs, made); }};
  reports.push_back(prove(context, pairing, subject_for_kit(host, workspace, kit, true), options));
  conclude(report, reports.front().findings);
  if (report.exit != Exit::ok) return;
  write_bundle(host, made);
  report.bundle = made.facts;
}

void validate_bundle(const Context& context, const Invocation& invocation, const Path& folder,
                     const ValidateOptions& options, Report& report) {
  const Host& host = context.host;
  const Stopwatch stopwatch;
  std::vector<KitReport>& reports = report.kits.emplace();
  if (invocation.flags.requirements.choose_a_kit() || options.tries_project) {
    throw Stop(
        {Code::usage, "A bundle's kit was chosen when it was made.", "", "Give those flags to `kitprobe bundle`."});
  }
  const Config config = config_of(host, invocation);
  const Requirements wanted = with_gpu_mode(config.requirements, GpuMode::require);
  const Bundle bundle = read_bundle(host, folder);
  const BundleFacts& facts = report.bundle.emplace(bundle.facts);
  const GpuSurvey& survey = report.inventory.emplace(discover(host, {.folders = invocation.search})).gpu;
  if (options.baseline) options.baseline->require_same_models(survey);

  const BuildSlot slot = context.cache.slot_for("bundle " + folder.text());
  const Paths programs = unpack_into(slot.folder, bundle);
  const Selection selection{options.only, options.skip, config.skips};
  const std::string reason_to_skip = reason_to_skip_gpus(wanted, survey);
  context.progress("Running the checks of " + facts.kit);
  const CheckResults results =
      Suite{host, programs, host.environment, survey, reason_to_skip, selection, facts.cuda, options.baseline}.run();
  remove_tree(slot.folder);

  KitReport entry{.name = facts.kit, .findings = remarks_on(facts, config)};
  record_results(results, {host, host.environment, survey, entry.kit, Evidence()}, entry);
  if (options.baseline) append(entry.findings, options.baseline->not_compared(entry.checks));
  if (facts.level == Level::full && reason_to_skip.empty())
    append(entry.findings, check_health(survey.backend->survey_gpus(host, host.environment)));
  append(entry.findings, check_machine(survey, wanted, !facts.cuda.empty()));
  entry.verdict = verdict_of(entry.checks, survey.visible().size());
  entry.seconds = stopwatch.seconds();
  reports.push_back(with_a_cause(entry, wanted));
  conclude(report, reports.front().findings);
}

}  // namespace kitprobe
