#include "probe/proof/targets.h"

#include "probe/cache/cache.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/host/tool_query.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {
namespace {

// When in doubt, list a name: an extra one only costs a rebuild.
bool suite_may_read(const std::string& variable) {
  Strings prefixes{"CMAKE_", "_", "SUITE_", "KITPROBE", "THREADS_", "BUILD_SHARED_LIBS", "DNNL", "CTEST_", "MSVC"};
  for (const Vendor* vendor : vendors()) append(prefixes, vendor->build_variable_prefixes);
  const std::string name = uppercase(variable);
  return std::ranges::any_of(prefixes, [&](const std::string& prefix) { return name.starts_with(prefix); }) ||
         name.ends_with("_ROOT") || has(Strings{"WIN32", "UNIX", "APPLE", "LINUX", "MINGW", "CYGWIN", "ANDROID"}, name);
}

// None where CMake code of the user's runs in the suite too, since that may read any variable.
Strings variables_only_for_project(const ResolvedPreset& preset) {
  Strings names;
  for (const auto& [name, entry] : preset.cache) {
    const bool may_name_code =
        name.starts_with("CMAKE_") &&
        (contains(name, "_INCLUDE") || contains(name, "_OVERRIDE") || name == "CMAKE_MODULE_PATH");
    if (may_name_code) return {};
    if (!suite_may_read(name)) names.push_back(name);
  }
  return names;
}

// What was asked for, or else what the preset sets up, or else what this machine's GPUs take.
std::string language_of(const ResolvedPreset& preset, const Pairing& pairing) {
  if (pairing.wanted.wants_no_cuda()) return "";
  const auto is_off = [&](const Backend& one) {
    return preset.cache_value(one.cmake_variable("COMPILER")) == "NOTFOUND";
  };
  const auto is_set_up = [&](const Backend* one) {
    const auto is_set = [&](const char* suffix) { return preset.cache.contains(one->cmake_variable(suffix)); };
    return !is_off(*one) &&
           (is_set("COMPILER") || is_set("ARCHITECTURES") || preset.environment.contains(one->language + "CXX"));
  };
  const auto* set_up =
      pairing.wanted.backend || is_set_up(&pairing.backend) ? nullptr : first_where(backends(), is_set_up);
  const Backend& backend = set_up != nullptr ? **set_up : pairing.backend;
  return is_off(backend) ? "" : backend.language;
}

ProofTarget target_of(const Project& project, const Kit& kit, ResolvedPreset preset, GeneratedFiles staged) {
  const bool has_plain_toolchain = !staged.empty() && project.plan.inherited.toolchain_file.empty();
  const Strings for_project = has_plain_toolchain ? variables_only_for_project(preset) : Strings();
  return {kit.name,
          kit,
          {project.catalog.dir, std::move(preset), std::move(staged), kit.cmake.path, device_language(kit).value_or(""),
           map_to(kit.libraries, &Library::name), project.config.level, kit.standard, for_project}};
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
  GeneratedFiles files = toolchain_files(kit, project.plan.toolchain_options());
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
  build_spec.language = language_of(build_spec.preset, pairing);
  for (const LibraryNeed& need : pairing.wanted.libraries.value_or(std::vector<LibraryNeed>())) {
    if (!need.optional) add_once(build_spec.libraries, std::string(need.kind->name));
  }
  return {preset.name(), std::nullopt, build_spec};
}

bool uses_project_files(const Host& host, const PresetPlan& plan, const ProofTarget& target) {
  if (!target.kit) return true;
  const SuiteBuildSpec bare =
      proof_target_for_kit(host, bare_project(target.build_spec.project_dir, plan), *target.kit, true).build_spec;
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
              fmt::format("Fix them until `{} --list-presets` works there.", shell_quote(cmake.text()))});
}

}  // namespace kitprobe
