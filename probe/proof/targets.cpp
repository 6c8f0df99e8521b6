#include "probe/proof/targets.h"

#include "probe/cache/stamps.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"
#include "toolchains/host/ask.h"
#include "toolchains/kits/choices.h"

namespace kitprobe {
namespace {

constexpr unsigned cores_for_one_proof = 4;

Subject subject_of(const Workspace& workspace, const Kit& kit, ResolvedPreset preset, GeneratedFiles staged) {
  return {kit.name,
          kit,
          {workspace.catalog.folder, std::move(preset), std::move(staged), kit.cmake.path, kit.toolkit.has_value(),
           map_to(kit.libraries, &Library::name)}};
}

}  // namespace

Subject subject_for_kit(const Host& host, const Workspace& workspace, const Kit& kit, bool is_chosen) {
  const Emission emission = emit(host.files, workspace.plan, kit, is_chosen);
  const Catalog catalog = workspace.catalog.with(emission.presets);
  const Preset* preset = catalog.find(PresetKind::configure, is_chosen ? alias_name : kit.name);
  return subject_of(workspace, kit, resolve_preset(host, catalog, *preset), emission.files);
}

Subject subject_for_written(const Host& host, const Workspace& workspace, const Preset& preset, const Kit& kit) {
  ResolvedPreset resolved = resolve_preset(host, workspace.catalog, preset);
  const Path own_folder = workspace.catalog.folder / own_folder_name;
  GeneratedFiles files = toolchain_files(kit, Path());
  for (const GeneratedFile& file : files) {
    if (exists(host.files, own_folder / file.name)) continue;
    throw Stop({Code::presets_outdated, fmt::format("The preset \"{}\" has lost a file.", preset.name()),
                fmt::format("{} is gone", own_folder / file.name), "Run `kitprobe setup`."});
  }
  // Files that chain another, or were edited, may depend on where they lie, and are used there.
  const auto is_plain = [&](const GeneratedFile& file) {
    return read_text(host.files, own_folder / file.name) == file.text;
  };
  if (!std::ranges::all_of(files, is_plain)) files.clear();
  return subject_of(workspace, kit, std::move(resolved), files);
}

Subject subject_for_foreign(const Pairing& pairing, const Workspace& workspace, const Preset& preset) {
  Kit tools;
  choose_cmake(pairing.host, pairing.inventory, pairing.wanted, pairing.project, tools);
  if (const Finding* lack = first_error(tools.findings)) throw Stop(*lack);

  Recipe recipe{.project_folder = workspace.catalog.folder,
                .preset = resolve_preset(pairing.host, workspace.catalog, preset),
                .cmake = tools.cmake.path};
  recipe.with_cuda = !pairing.wanted.wants_no_cuda() &&
                     recipe.preset.cache_value(default_backend().cmake_variable("COMPILER")) != "NOTFOUND";
  for (const LibraryNeed& need : pairing.wanted.libraries.value_or(std::vector<LibraryNeed>())) {
    if (!need.optional) add_once(recipe.libraries, std::string(need.kind->name));
  }
  return {preset.name(), std::nullopt, recipe};
}

std::vector<KitReport> prove_each(const Context& context, const Workspace& workspace, const Pairing& pairing,
                                  const std::vector<Kit>& kits, const ProofOptions& options) {
  std::vector<KitReport> reports(kits.size());
  in_parallel(kits.size(), std::max(1U, context.host.jobs / cores_for_one_proof), [&](std::size_t index) {
    const Kit& kit = kits[index];
    reports[index] = kit.is_rejected()
                         ? untried(context.host, kit)
                         : prove(context, pairing, subject_for_kit(context.host, workspace, kit, false), options);
  });
  return reports;
}

void require_accepted_presets(const Host& host, const Path& cmake, const Catalog& catalog) {
  // CMake reads no input. Giving it the files' state makes a remembered answer hold for those files only.
  const Question question{.program = cmake,
                          .arguments = {"-S", catalog.folder.text(), "--list-presets=configure"},
                          .input = state_of(host.files, catalog.files)};
  const Outcome outcome = ask(host, question);
  if (outcome.succeeded()) return;
  const std::string said = replace_all(std::string(trim(outcome.err)), "\n", " ");
  throw Stop({Code::file_invalid, fmt::format("CMake refuses the presets in {}.", catalog.folder),
              said.empty() ? account_of(question, outcome) : excerpt(said),
              fmt::format("Mend them until `{} --list-presets` works there.", shell_quote(cmake.text()))});
}

}  // namespace kitprobe
