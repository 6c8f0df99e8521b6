#include "probe/commands/commands.h"
#include "probe/project/recorded_kit.h"
#include "probe/proof/causes.h"
#include "probe/proof/targets.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// A build folder names its toolchain file for as long as it lives, so the file must outlive any trimming of the cache.
Path keep_toolchain_file(const Context& context, const GeneratedFiles& files, const Path& ambient) {
  const Path folder =
      context.cache.lasting_folder() / digest(map_to(files, &GeneratedFile::text), 16) / own_folder_name;
  make_folders(folder);
  for (const GeneratedFile& file : files) {
    // Writing it again would make every such build folder configure anew.
    if (read_text(context.host.files, folder / file.name) != file.text) write_file(folder / file.name, file.text);
  }
  if (!ambient.empty()) write_file(folder / ambient_note, ambient.text());
  return folder / files.front().name;
}

Settings beyond_the_preset(const Workspace& workspace, const Kit& kit) {
  return direct_build_environment(kit, workspace.wanted.generator.has_value());
}

void take_written(const Context& context, const Workspace& workspace, const Kit& kit, Report& report) {
  const Preset& preset = *workspace.catalog.find(PresetKind::configure, alias_name);
  require_current_options(workspace, preset);
  KitReport entry = untried(context.host, kit);
  entry.preset = preset.name();
  entry.build_folder = subject_for_written(context.host, workspace, preset, kit).recipe.preset.build_folder;
  report.kits = {entry};
  report.exports = exports_of(context.host, workspace.catalog, preset, beyond_the_preset(workspace, kit));
}

// The variables put the linker on PATH, so a file that named it too would be another when they are applied again.
GeneratedFiles lasting_files(const Context& context, const Workspace& workspace, Kit kit, const Emission& emission) {
  if (kit.compiler.linker_folder.empty()) return emission.files;
  kit.compiler.linker_folder = {};
  return emit(context.host.files, workspace.plan, kit, true).files;
}

void take_untested(const Context& context, const Workspace& workspace, const Kit& kit, Report& report) {
  const Emission emission = emit(context.host.files, workspace.plan, kit, true);
  const Catalog catalog = workspace.catalog.with(emission.presets);
  Exports exports = exports_of(context.host, catalog, *catalog.find(PresetKind::configure, alias_name),
                               beyond_the_preset(workspace, kit));
  const Heritage& heritage = workspace.plan.heritage;
  const Path ambient = heritage.toolchain_is_ambient ? heritage.toolchain_file : Path();
  const GeneratedFiles files = lasting_files(context, workspace, kit, emission);
  for (Export& one : exports) {
    if (one.name == toolchain_variable) one.value = keep_toolchain_file(context, files, ambient).text();
  }
  report.kits = {untried(context.host, kit)};
  report.exports = exports;
  conclude(report, {{Code::kit_untested, fmt::format("The kit {} is untested; `kitprobe setup` proves one.", kit.name),
                     versions_of(kit), ""}});
}

// That of the folder's presets, unless the flags ask for another.
std::optional<Kit> written_kit(const Workspace& workspace, const Pairing& pairing) {
  if (!workspace.record) return std::nullopt;
  const Record& record = *workspace.record;
  auto wanted = recorded_kit(pairing, record, true);
  if (wanted && (wanted->is_rejected() || id_of(*wanted) != record.id)) wanted.reset();
  if (workspace.flags_choose) return wanted;

  Kit written = unchanged_kit(pairing, record);
  if (wanted || written.is_rejected() || !workspace.config_changed) return written;
  throw Stop({Code::presets_outdated, fmt::format("kitprobe.json no longer asks for the kit {}.", record.kit),
              record.versions, "Run `kitprobe setup`."});
}

// Flags may describe the written kit without saying where its tools are.
SearchOptions with_written_tools(Workspace workspace, const Files& files) {
  workspace.flags_choose = false;
  return workspace.search_options(files);
}

}  // namespace

void export_environment(const Context& context, const Invocation& invocation, Report& report) {
  const Host& host = context.host;
  report.kits.emplace();
  Workspace workspace = open_workspace(host, invocation, alias_name, GpuMode::automatic);
  if (workspace.record && invocation.config_file) workspace.config_changed = true;  // setup may not have seen that file
  const Inventory& inventory = report.inventory.emplace(discover(host, with_written_tools(workspace, host.files)));
  const auto written = written_kit(workspace, workspace.pairing(host, inventory));
  if (!written) workspace.gather_heritage(host);
  const Pairing pairing = workspace.pairing(host, inventory);
  const std::vector<Kit> kits = written ? std::vector{*written} : pairing.all_kits();
  conclude(report, lack_of_kits(pairing, kits));
  if (report.exit == Exit::ok && workspace.wanted.gpu == GpuMode::require) {
    conclude(report, check_machine(inventory.gpu, workspace.wanted, !pairing.is_without_cuda()));
  }
  if (report.exit != Exit::ok) return;
  if (written) {
    take_written(context, workspace, *written, report);
    return;
  }
  take_untested(context, workspace, kits.front(), report);
  conclude(report, fallback_warning(pairing));
}

}  // namespace kitprobe
