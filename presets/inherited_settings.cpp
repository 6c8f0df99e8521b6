#include "presets/inherited_settings.h"

#include "presets/inheritance.h"
#include "presets/json.h"
#include "presets/macros.h"
#include "presets/toolchain_file.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

Preset child_of(const PresetCatalog& catalog, PresetKind kind, const std::string& name, const Strings& parents) {
  return {kind, catalog.user_file(), {{"name", name}, {"inherits", parents}}};
}

// A field of a build or test preset that can leave out a target or a test, or tie the preset to one build tool. A field
// that is not known here counts as one.
std::optional<std::string> narrowing_field(const PresetCatalog& catalog, const Preset& preset) {
  const Strings harmless{"name",          "hidden",   "inherits",    "vendor",          "displayName",
                         "description",   "$comment", "environment", "configurePreset", "inheritConfigureEnvironment",
                         "configuration", "jobs",     "cleanFirst",  "verbose",         "output",
                         "execution"};
  const Strings harmless_in_execution{"$comment",         "stopOnFailure", "jobs",
                                      "resourceSpecFile", "testLoad",      "interactiveDebugging",
                                      "scheduleRandom",   "timeout",       "noTestsAction"};
  const Json flat = flatten(catalog, preset);
  for (const auto& [key, value] : flat.items()) {
    if (!value.is_null() && !has(harmless, key)) return key;
  }
  for (const auto& [key, value] : member(flat, "execution").items()) {
    if (!has(harmless_in_execution, key)) return key;
  }
  return std::nullopt;
}

// An heir cannot unset a field. So unless every companion is safe to inherit, only their environment is taken.
InheritedPreset inherited_companions(const Host& host, const PresetCatalog& catalog, PresetKind kind,
                                     const Strings& configure_parents) {
  // A condition that holds now may fail under the heir's name, or in another shell.
  const auto is_safe = [&](const Preset& one) {
    return !narrowing_field(catalog, one) && condition_of(catalog, child_of(catalog, kind, "", {one.name()})).is_null();
  };
  Strings names;
  bool are_all_safe = true;
  for (const std::string& name : configure_parents) {
    const Preset& parent = *catalog.find(PresetKind::configure, name);
    auto companion = find_companion(host, catalog, kind, parent, is_safe);
    if (!companion) companion = find_companion(host, catalog, kind, parent, [](const Preset&) { return true; });
    if (!companion) continue;
    add_once(names, companion->preset->name());
    are_all_safe &= is_safe(*companion->preset);
  }
  return {are_all_safe ? names : Strings(), fields_of(catalog, child_of(catalog, kind, "", names))};
}

// Resolves each parent under its own name, because Conan's toolchain path is relative to its preset's build directory.
std::string parents_toolchain(const Host& host, const PresetCatalog& catalog, const Strings& parents) {
  std::string from_environment;
  for (const std::string& parent : parents) {
    Strings this_one_first = parents;
    this_one_first.insert(this_one_first.begin(), parent);
    const ResolvedPreset resolved =
        resolve_preset(host, catalog, child_of(catalog, PresetKind::configure, parent, this_one_first));
    const Preset* own = catalog.find(PresetKind::configure, parent);
    if (fields_of(catalog, *own).cache.contains(toolchain_variable)) return resolved.cache_value(toolchain_variable);
    if (resolved.environment.contains(toolchain_variable) && from_environment.empty()) {
      from_environment = resolved.environment.at(toolchain_variable);
    }
  }
  return from_environment;
}

std::string projects_toolchain(const Host& host, const PresetCatalog& catalog, const ProjectOptions& options) {
  const Macros macros{.host = host, .source_dir = catalog.dir, .file = catalog.user_file()};
  std::string named = parents_toolchain(host, catalog, options.inherit.value_or(Strings()));
  if (options.cache.contains(toolchain_variable)) {
    named = macros.expand(escape_option(options.cache.at(toolchain_variable).value));
  } else if (options.environment.contains(toolchain_variable)) {
    named = macros.expand(escape_option(options.environment.at(toolchain_variable)));
  }
  return named;
}

// `kitprobe env` replaces CMAKE_TOOLCHAIN_FILE with its own file, so recover the user's original value.
std::string ambient_toolchain(const Host& host) {
  const std::string named = host.environment.get(toolchain_variable);
  const Path dir = host.path(named).parent();
  return dir.name() == own_dir_name ? read_text(host.files, dir / ambient_note).value_or(named) : named;
}

Path toolchain_to_chain(const Host& host, const PresetCatalog& catalog, const std::string& named) {
  const Path file = (catalog.dir / named).normal();
  if (named.empty() || file.parent().name() == own_dir_name) return {};  // it belongs to another kit
  const auto start = host.files.read(file, 0, generated_mark.size());
  if (!start) {
    throw Stop(
        {Code::file_unreadable, fmt::format("The toolchain file {} cannot be read.", file),
         "CMAKE_TOOLCHAIN_FILE, a parent preset or the last setup names it",
         "Correct the path, as in CMAKE_TOOLCHAIN_FILE, or drop it with `--fresh`; if a package manager writes the "
         "file, run that first."});
  }
  return *start == generated_mark ? Path() : file;
}

}  // namespace

InheritedSettings inherited_settings_of(const Host& host, const PresetCatalog& catalog, const ProjectOptions& options,
                                        const Path& earlier_ambient) {
  const std::string named = projects_toolchain(host, catalog, options);
  Path chained = toolchain_to_chain(host, catalog, named.empty() ? ambient_toolchain(host) : named);
  if (named.empty() && chained.empty()) chained = toolchain_to_chain(host, catalog, earlier_ambient.text());
  const Strings parents = options.inherit.value_or(Strings());
  return {{parents, fields_of(catalog, child_of(catalog, PresetKind::configure, "", parents))},
          inherited_companions(host, catalog, PresetKind::build, parents),
          inherited_companions(host, catalog, PresetKind::test, parents),
          chained,
          named.empty()};
}

void require_whole_companions(const Host& host, const PresetCatalog& catalog, const Preset& own) {
  const auto has_its_name = [&](const Preset& one) { return one.name() == own.name() && !one.is_hidden(); };
  for (const auto& [kind, noun] : {std::pair(PresetKind::build, "build"), {PresetKind::test, "test"}}) {
    const auto companion = find_companion(host, catalog, kind, own, has_its_name);
    const auto field = companion ? narrowing_field(catalog, *companion->preset) : std::nullopt;
    if (companion && !field) continue;
    throw Stop({Code::presets_outdated,
                fmt::format("The {} preset \"{}\" {}.", noun, own.name(),
                            field ? "may leave something out" : "is disabled or gone"),
                field ? fmt::format("it has or inherits \"{}\"", *field) : "", "Run `kitprobe setup`."});
  }
}

Requirements preferences_of(const InheritedSettings& inherited, const ProjectOptions& options, const Backend& backend) {
  Requirements preferred{.generator = parse_generator(inherited.configure.fields.generator)};
  for (const CacheVariables* cache : {&inherited.configure.fields.cache, &options.cache}) {
    const auto found = cache->find(backend.cmake_variable("STANDARD"));
    const int standard = found == cache->end() ? 0 : parse_int(found->second.value).value_or(0);
    if (has(std::array{17, 20, 23}, standard)) preferred.standard = standard;
  }
  return preferred;
}

}  // namespace kitprobe
