#include "probe/proof/targets.h"

#include "probe/cache/cache.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/host/tool_query.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {
namespace {

ProofTarget target_of(const Project& project, const Kit& kit, ResolvedPreset preset, GeneratedFiles staged) {
  return {kit.name,
          kit,
          {project.catalog.dir, std::move(preset), std::move(staged), kit.cmake.path, kit.toolkit.has_value(),
           map_to(kit.libraries, &Library::name), project.config.level}};
}

}  // namespace

ProofTarget proof_target_for_kit(const Host& host, const Project& project, const Kit& kit, bool is_primary) {
  const auto generated = std::make_shared<const GeneratedPresets>(project.presets_for(host.files, kit, is_primary));
  const PresetCatalog catalog = project.catalog.with(generated->presets);
  const Preset* preset = catalog.find(PresetKind::configure, is_primary ? alias_name : kit.name);
  ProofTarget target = target_of(project, kit, resolve_preset(host, catalog, *preset), generated->files);
  target.generated = generated;
  return target;
}

ProofTarget proof_target_for_written(const Host& host, const Project& project, const Preset& preset, const Kit& kit) {
  ResolvedPreset resolved = resolve_preset(host, project.catalog, preset);
  const Path own_dir = project.catalog.dir / own_dir_name;
  GeneratedFiles files = toolchain_files(kit, Path());
  for (const GeneratedFile& file : files) {
    if (exists(host.files, own_dir / file.name)) continue;
    throw Stop({Code::presets_outdated, fmt::format("The preset \"{}\" has lost a file.", preset.name()),
                fmt::format("{} is gone", own_dir / file.name), "Run `kitprobe setup`."});
  }
  // A file that was edited or chains another may depend on its location, so it is used in place, not staged.
  const auto is_plain = [&](const GeneratedFile& file) {
    return read_text(host.files, own_dir / file.name) == file.text;
  };
  if (!std::ranges::all_of(files, is_plain)) files.clear();
  return target_of(project, kit, std::move(resolved), files);
}

ProofTarget proof_target_for_hand_written(const Pairing& pairing, const Project& project, const Preset& preset) {
  Kit tools;
  apply_to_kit(row_of(Requirement::cmake), pairing, tools);
  if (const Finding* lack = first_error(tools.findings)) throw Stop(*lack);

  SuiteBuildSpec build_spec{.project_dir = project.catalog.dir,
                            .preset = resolve_preset(pairing.host, project.catalog, preset),
                            .cmake = tools.cmake.path,
                            .level = project.config.level};
  build_spec.with_cuda = !pairing.wanted.wants_no_cuda() &&
                         build_spec.preset.cache_value(default_backend().cmake_variable("COMPILER")) != "NOTFOUND";
  for (const LibraryNeed& need : pairing.wanted.libraries.value_or(std::vector<LibraryNeed>())) {
    if (!need.optional) add_once(build_spec.libraries, std::string(need.kind->name));
  }
  return {preset.name(), std::nullopt, build_spec};
}

bool uses_project_files(const Host& host, const ProofTarget& target) {
  if (!target.kit) return true;
  const Path& dir = target.build_spec.project_dir;
  const SuiteBuildSpec bare =
      proof_target_for_kit(host, {.catalog = {.dir = dir}, .plan = {.dir = dir}}, *target.kit, true).build_spec;
  const auto adds_a_path = [](const Variables& actual, const Variables& of_kit) {
    return std::ranges::any_of(actual, [&](const auto& entry) {
      return contains(entry.second, "/") && (!of_kit.contains(entry.first) || of_kit.at(entry.first) != entry.second);
    });
  };
  const ResolvedPreset& preset = target.build_spec.preset;
  const auto is_added_path = [&](const auto& entry) {
    return contains(entry.second.value, "/") && entry.second.value != bare.preset.cache_value(entry.first);
  };
  return map_to(target.build_spec.staged, &GeneratedFile::text) != map_to(bare.staged, &GeneratedFile::text) ||
         std::ranges::any_of(preset.cache, is_added_path) || adds_a_path(preset.environment, bare.preset.environment) ||
         adds_a_path(preset.build_environment, bare.preset.environment) ||
         adds_a_path(preset.test_environment, bare.preset.environment);
}

void require_accepted_presets(const Host& host, const Path& cmake, const PresetCatalog& catalog) {
  // The answer is cached by its query. CMake ignores standard input, so the files' state goes there to be in the key.
  const ToolQuery query{.program = cmake,
                        .arguments = {"-S", catalog.dir.text(), "--list-presets=configure"},
                        .input = state_of(host.files, catalog.files)};
  const Outcome outcome = query_tool(host, query);
  if (outcome.succeeded()) return;
  const std::string said = replace_all(std::string(trim(outcome.err)), "\n", " ");
  throw Stop({Code::file_invalid, fmt::format("CMake refuses the presets in {}.", catalog.dir),
              said.empty() ? describe_outcome(query, outcome) : excerpt(said),
              fmt::format("Mend them until `{} --list-presets` works there.", shell_quote(cmake.text()))});
}

}  // namespace kitprobe
