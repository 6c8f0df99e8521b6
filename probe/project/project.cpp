#include "probe/project/project.h"

#include "presets/catalog.h"
#include "presets/json.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// A parent that an earlier setup used may vanish, as Conan's do with the build directory. Any other must exist.
Strings existing_parents(Project& project) {
  const Config& config = project.config;
  Strings existing;
  for (const std::string& name : config.request.parents) {
    const Preset* parent = project.catalog.find(PresetKind::configure, name);
    if (parent != nullptr && parent->is_ours()) {
      throw Stop({Code::usage, fmt::format("\"{}\" is kitprobe's own preset, and cannot be its parent.", name),
                  config.options.origin_of("inherit"), "Name one of the project's presets."});
    }
    if (parent != nullptr) {
      add_once(existing, name);
    } else if (config.record && has(config.record->request.parents, name)) {
      project.findings.push_back({Code::parent_missing,
                                  fmt::format("The parent preset \"{}\" is gone, and is left out.", name), "",
                                  "Run `kitprobe setup` again once it is back, or drop it with `--fresh`."});
    } else {
      throw Stop({Code::preset_missing, fmt::format("There is no configure preset \"{}\" to inherit.", name),
                  config.options.origin_of("inherit"),
                  "Correct the name; if a package manager writes that preset, run it first."});
    }
  }
  return existing;
}

}  // namespace

Project open_project(const Host& host, const Invocation& invocation, std::string_view preset) {
  require_directory(host.files, invocation.dir);
  Project project{.catalog = load_catalog(host, invocation.dir)};
  project.config =
      load_config(host, invocation, invocation.fresh ? std::nullopt : find_record(host, project.catalog, preset));
  project.needs = cmake_needs_of(host.files, project.catalog);
  project.plan = {.dir = invocation.dir,
                  .options = project.config.options,
                  .pins_standard = project.config.wanted().standard.has_value()};
  project.plan.options.inherit = existing_parents(project);
  return project;
}

void Project::read_inherited_settings(const Host& host) {
  plan.inherited = inherited_settings_of(host, catalog, plan.options,
                                         config.record ? config.record->request.ambient_toolchain : Path());
  if (plan.inherited.toolchain_is_ambient) config.request.ambient_toolchain = plan.inherited.toolchain_file;
}

SearchOptions Project::search_options(const Files& files, bool with_recorded_tools) const {
  SearchOptions options = config.search_options();
  const auto& record = config.record;
  if (!record || !with_recorded_tools) return options;
  if (is_program(files, record->device_compiler)) options.toolkits.push_back(record->device_compiler);
  if (is_program(files, record->compiler)) options.compilers.push_back(record->compiler);
  Paths others = record->libraries;
  others.push_back(record->build_program);
  for (const Path& file : others) {
    const Path prefix = file.parent().parent();
    if (exists(files, file) && !has(Strings{"/", "/usr", "/usr/lib"}, prefix.text())) add_once(options.dirs, prefix);
  }
  return options;
}

Pairing Project::pairing(const Host& host, const Inventory& inventory, std::size_t request_index) const {
  return {host, inventory, config.kit_requests.at(request_index).over(preferences_of(plan.inherited, plan.options)),
          needs};
}

GeneratedPresets Project::presets_for(const Files& files, const Kit& kit, bool is_primary) const {
  return emit(files, plan, kit, to_json(record_of(kit, config.request)), is_primary);
}

}  // namespace kitprobe
