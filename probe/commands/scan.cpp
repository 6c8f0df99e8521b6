#include "presets/project.h"
#include "presets/user_files.h"
#include "probe/commands/commands.h"
#include "probe/diagnose/build_folders.h"
#include "probe/diagnose/default_build.h"
#include "probe/images/image.h"
#include "probe/proof/causes.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/pins.h"

namespace kitprobe {
namespace {

Pairing pairing_in(const Context& context, const Inventory& inventory, const Requirements& wanted, const Path& folder) {
  return {context.host, inventory, wanted, cmake_needs_of(context.host.files, {.folder = folder})};
}

// With nothing asked for, the report itself is the result, whatever it says.
void describe_only(Report& report, const Findings& findings) {
  conclude(report, findings);
  report.exit = Exit::ok;
}

Findings fault_of(const GpuSurvey& survey) {
  return survey.fault ? Findings{*survey.fault} : Findings();
}

// The errors, and what was not checked, for one kit that is wanted.
Findings unmet_by(const Pairing& pairing, const std::vector<Kit>& kits) {
  Findings unmet = lack_of_kits(pairing, kits);
  if (unmet.empty()) unmet = check_machine(pairing.inventory.gpu, pairing.wanted, !pairing.is_without_cuda());
  std::erase_if(unmet, [](const Finding& finding) { return finding.severity == Severity::note; });
  return unmet;
}

// The kits that setup wrote there, the chosen one first, or else the one that it would.
std::vector<Record> kits_of_project(const Host& host, const Invocation& invocation, const Inventory& inventory) {
  const Workspace workspace = open_workspace(host, invocation, alias_name, GpuMode::off);
  if (!workspace.record) {
    const std::vector<Kit> kits = workspace.pairing(host, inventory).all_kits();
    return kits.empty() || kits.front().is_rejected() ? std::vector<Record>()
                                                      : std::vector{record_of(kits.front(), {})};
  }
  std::vector records{*workspace.record};
  for (const Preset& preset : workspace.catalog.presets) {
    if (auto record = find_record(host, workspace.catalog, preset.name())) records.push_back(std::move(*record));
  }
  return records;
}

Findings stale_build_folders(const Context& context, const Invocation& invocation, const Inventory& inventory) {
  const Host& host = context.host;
  if (!exists(host.files, invocation.folder / "CMakeLists.txt") &&
      !exists(host.files, invocation.folder / "CMakeCache.txt"))
    return {};
  try {
    return check_build_folders(host, inventory, invocation.folder, kits_of_project(host, invocation, inventory));
  } catch (const Stop& stop) {
    return {stop.finding().as(Severity::warning)};  // a project's broken file is no reason to withhold the inventory
  }
}

void hold_against(const Context& context, const Inventory& inventory, const std::vector<Requirements>& kits,
                  const Path& folder, Report& report) {
  for (const Requirements& wanted : kits) {
    const Pairing pairing = pairing_in(context, inventory, wanted, folder);
    conclude(report, unmet_by(pairing, pairing.all_kits()));
  }
}

}  // namespace

void scan(const Context& context, const Invocation& invocation, Report& report) {
  require_folder(context.host.files, invocation.folder);
  const auto kits = invocation.config_file
                        ? wanted_kits(config_of(context.host, invocation), invocation.flags.requirements)
                        : std::vector<Requirements>();
  const Inventory& inventory = take_inventory(context, search_options_of(kits, invocation.search), report);
  DefaultBuildDiagnosis diagnosis = diagnose_default_build(context.host, inventory);
  report.loaded = std::move(diagnosis.loaded);
  conclude(report, diagnosis.build.findings);
  conclude(report, stale_build_folders(context, invocation, inventory));
  if (kits.empty()) {
    describe_only(report, fault_of(inventory.gpu));
  } else {
    hold_against(context, inventory, kits, invocation.folder, report);
  }
}

void scan_image(const Context& context, const Path& root, const Invocation& invocation, Report& report) {
  require_folder(context.host.files, root);
  report.root = root;
  const Image image(context.host, root);
  const Host& host = image.host();
  std::vector<Requirements> kits;
  if (const auto& file = invocation.config_file) {
    const auto text = read_saved_file(context.host.files, *file);
    if (!text) throw Stop({Code::file_unreadable, fmt::format("{} does not exist.", *file), "", "Correct `--config`."});
    // Its keys name the image's tools.
    kits = wanted_kits(parse_config(host, *text, host.path(file->name())), {.gpu = GpuMode::off});
    for (Requirements& wanted : kits) wanted.gpu = GpuMode::off;
  }
  const Context inside{host, context.cache, context.progress};
  const Inventory& inventory = take_inventory(
      inside,
      search_options_of(kits, map_to(invocation.search, [&](const Path& folder) { return host.path(folder.text()); })),
      report);
  conclude(report, {{Code::files_only, "Nothing in the image was run, and its files do not tell whether a tool works.",
                     "also unknown: the driver, the GPUs, the image's own variables and registry, and nvcc's "
                     "architectures and standards",
                     "They do not tell of a driver, a GPU, or nvcc's architectures either; `kitprobe validate` in the "
                     "image does."}});
  for (const Requirements& wanted : kits) {
    if (!wanted.architectures && !wanted.standard) continue;
    conclude(report,
             {{Code::requirement_not_checked, "Whether nvcc knows the architectures and the standard was not checked.",
               "only running it tells", "Run `kitprobe validate --gpu off` in the image."}});
  }
  hold_against(inside, inventory, kits, host.working_folder, report);
}

void list_kits(const Context& context, const Invocation& invocation, bool with_fingerprints, Report& report) {
  report.kits.emplace();
  const std::vector<Requirements> wanted =
      wanted_kits(config_of(context.host, invocation), invocation.flags.requirements);
  const Inventory& inventory = take_inventory(context, search_options_of(wanted, invocation.search), report);
  const Pairing pairing = pairing_in(context, inventory, wanted.front(), invocation.folder);
  std::vector<Kit> kits = pairing.all_kits();
  const Findings unmet = unmet_by(pairing, kits);
  auto& entries = report.kits.emplace();
  entries.reserve(kits.size());
  for (Kit& kit : kits) entries.push_back(with_fingerprints ? untried(context.host, kit) : judged_only(std::move(kit)));

  if (wanted.size() > 1 || pairing.wanted.choose_a_kit() || pairing.wanted.speak_of_cuda()) {
    conclude(report, unmet);
    hold_against(context, inventory, {wanted.begin() + 1, wanted.end()}, invocation.folder, report);
  } else {
    describe_only(report, unmet);
  }
}

}  // namespace kitprobe
