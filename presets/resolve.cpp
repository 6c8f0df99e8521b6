#include "presets/resolve.h"

#include "presets/condition.h"
#include "presets/json.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr std::size_t longest_ancestry = 200;

using Ancestry = std::vector<const Preset*>;

// Collects the preset and its ancestors in order of precedence. `open` is the current chain, to detect cycles.
void gather_ancestry(const PresetCatalog& catalog, const Preset& preset, Ancestry& open, Ancestry& found) {
  if (has(open, &preset) || open.size() == longest_ancestry) {
    throw Stop(
        {Code::file_invalid,
         fmt::format("The preset \"{}\" inherits itself, or through {} levels.", preset.name(), longest_ancestry),
         excerpt(join(map_to(open, &Preset::name), " inherits ")), fmt::format("Correct it in {}.", preset.file())});
  }
  if (has(found, &preset)) return;
  found.push_back(&preset);
  open.push_back(&preset);
  for (const std::string& name : preset.parents()) {
    const Preset* parent = catalog.find(preset.kind(), name);
    if (parent == nullptr) {
      throw Stop({Code::parent_missing,
                  fmt::format(R"(The preset "{}" inherits "{}", which is gone.)", preset.name(), name),
                  preset.file().text(), preset.is_ours() ? "Run `kitprobe setup`." : "Restore it, or drop it there.",
                  Severity::error});
    }
    gather_ancestry(catalog, *parent, open, found);
  }
  open.pop_back();
}

Json flatten(const PresetCatalog& catalog, const Preset& preset) {
  Ancestry open;
  Ancestry ancestry;
  gather_ancestry(catalog, preset, open, ancestry);
  Json flat = Json::object();
  for (const Preset* source : ancestry) {
    for (const auto& [key, value] : source->body().items()) {
      const bool merges = has(std::array{"cacheVariables", "environment"}, key) && value.is_object();
      const bool is_unset = value == "" || value.is_null();
      if (!merges && !is_unset) flat.emplace(key, Json(value));
      if (!merges || (flat.contains(key) && !flat[key].is_object())) continue;
      for (const auto& [name, variable] : value.items()) flat[key].emplace(name, Json(variable));
    }
  }
  return flat;
}

// A null unsets a parent's value, so that the variable is inherited from the calling process.
Variables environment_of(const Json& flat) {
  Variables variables;
  for (const auto& [name, value] : member(flat, "environment").items()) {
    if (value.is_string()) variables[name] = value;
  }
  return variables;
}

CacheVariables cache_of(const Json& flat) {
  CacheVariables cache;
  for (const auto& [name, entry] : member(flat, "cacheVariables").items()) {
    const Json& value = entry.is_object() ? member(entry, "value") : entry;
    if (value.is_string()) cache[name] = {value, text_member(entry, "type")};
    if (value.is_boolean())
      cache[name] = {value == true ? "TRUE" : "FALSE", entry.is_object() ? text_member(entry, "type") : "BOOL"};
  }
  if (const std::string file = text_member(flat, "toolchainFile"); !file.empty()) {
    cache["CMAKE_TOOLCHAIN_FILE"] = {file, "FILEPATH"};
  }
  for (const auto& [key, name] :
       {std::pair("architecture", "CMAKE_GENERATOR_PLATFORM"), {"toolset", "CMAKE_GENERATOR_TOOLSET"}}) {
    const Json& entry = member(flat, key);
    const std::string value = entry.is_string() ? entry.get<std::string>() : text_member(entry, "value");
    if (!value.empty() && text_member(entry, "strategy") != "external") cache[name] = {value, ""};
  }
  return cache;
}

Variables expanded_environment(const Macros& macros) {
  Variables variables;
  for (const auto& [name, value] : macros.environment) variables[name] = macros.expand(fmt::format("$env{{{}}}", name));
  return variables;
}

bool holds_paths(const std::string& name, const CacheValue& entry) {
  const Strings endings{"_FILE",     "_PATH",           "_DIR",           "_ROOT", "_INCLUDE",
                        "_INCLUDES", "_INCLUDE_BEFORE", "_RULES_OVERRIDE"};
  const bool is_program = (name.ends_with("_COMPILER") || name.ends_with("_PROGRAM")) && contains(entry.value, "/");
  return is_program || entry.type.ends_with("PATH") ||
         std::ranges::any_of(endings, [&](const std::string& ending) { return name.ends_with(ending); });
}

// Makes relative paths absolute, since the preset will be used from another directory. CMake looks for a toolchain file
// in the build directory first.
void make_paths_absolute(const Files& files, const Path& source_dir, ResolvedPreset& preset) {
  const auto anchored = [&](std::string_view text, const Paths& bases) {
    for (const Path& base : bases) {
      if (!text.empty() && exists(files, (base / text).normal())) return (base / text).normal().text();
    }
    return std::string(text);
  };
  for (auto& [name, entry] : preset.cache) {
    if (name == "CMAKE_TOOLCHAIN_FILE") {
      entry.value = anchored(entry.value, {preset.build_dir, source_dir});
    } else if (holds_paths(name, entry)) {
      const auto anchor = [&](std::string_view part) {
        return (source_dir / part).text() == part ? std::string(part) : anchored(part, {source_dir});
      };
      entry.value = join(map_to(split(entry.value, ";"), anchor), ";");
    }
  }
  if (const auto file = preset.environment.find("CMAKE_TOOLCHAIN_FILE"); file != preset.environment.end()) {
    file->second = anchored(file->second, {preset.build_dir, source_dir});
  }
}

Variables companion_environment(const PresetCatalog& catalog, const Preset* companion, const Json& configure,
                                Macros macros) {
  if (companion != nullptr) {
    Json flat = flatten(catalog, *companion);
    if (member(flat, "inheritConfigureEnvironment") != false) {
      for (const auto& [name, value] : member(configure, "environment").items())
        flat["environment"].emplace(name, Json(value));
    }
    macros.preset = companion->name();
    macros.file = companion->file();
    macros.environment = environment_of(flat);
  }
  return expanded_environment(macros);
}

}  // namespace

PresetFields fields_of(const PresetCatalog& catalog, const Preset& preset) {
  const Json flat = flatten(catalog, preset);
  return {text_member(flat, "generator"), text_member(flat, "configurePreset"), cache_of(flat), environment_of(flat)};
}

const Preset* companion_of(const PresetCatalog& catalog, PresetKind kind, const std::string& configure_preset) {
  const auto goes_with_it = [&](const Preset& preset) {
    return preset.kind() == kind && fields_of(catalog, preset).configure_preset == configure_preset;
  };
  const Preset* same_name = catalog.find(kind, configure_preset);
  if (same_name != nullptr && (same_name->is_hidden() || goes_with_it(*same_name))) return same_name;
  return first_where(catalog.presets, [&](const Preset& one) { return !one.is_ours() && goes_with_it(one); });
}

ResolvedPreset resolve_preset(const Host& host, const PresetCatalog& catalog, const Preset& preset) {
  const Json flat = flatten(catalog, preset);
  ResolvedPreset resolved{.generator = text_member(flat, "generator"), .cache = cache_of(flat)};
  const Macros macros{host, catalog.dir, preset.file(), preset.name(), resolved.generator, environment_of(flat)};
  if (!holds(member(flat, "condition"), macros)) {
    throw Stop({Code::preset_missing, fmt::format("The preset \"{}\" is disabled on this machine.", preset.name()),
                "its condition is " + excerpt(compact_text(member(flat, "condition"))), "Name another preset."});
  }
  for (auto& [name, entry] : resolved.cache) entry.value = macros.expand(entry.value);
  resolved.build_dir = (catalog.dir / macros.expand(text_member(flat, "binaryDir"))).normal();
  resolved.environment = expanded_environment(macros);
  make_paths_absolute(host.files, catalog.dir, resolved);

  const Preset* build = companion_of(catalog, PresetKind::build, preset.name());
  if (build != nullptr) resolved.configuration = text_member(flatten(catalog, *build), "configuration");
  resolved.build_environment = companion_environment(catalog, build, flat, macros);
  resolved.test_environment =
      companion_environment(catalog, companion_of(catalog, PresetKind::test, preset.name()), flat, macros);
  return resolved;
}

void ResolvedPreset::replace(const std::string& from, const std::string& to) {
  for (auto& [name, entry] : cache) entry.value = replace_all(entry.value, from, to);
  for (Variables* variables : {&environment, &build_environment, &test_environment}) {
    for (auto& [name, value] : *variables) value = replace_all(value, from, to);
  }
}

std::string standalone_presets_text(const ResolvedPreset& preset, const std::string& name) {
  Json configure{{"name", name}, {"binaryDir", "${sourceDir}/build"}};
  Json build{{"name", name}, {"configurePreset", name}, {"inheritConfigureEnvironment", false}};
  if (!preset.generator.empty()) configure["generator"] = preset.generator;
  if (!preset.configuration.empty()) build["configuration"] = preset.configuration;
  for (const auto& [key, entry] : preset.cache) {
    Json& variable = configure["cacheVariables"][key] = {{"value", escape_macros(entry.value)}};
    if (!entry.type.empty()) variable["type"] = entry.type;
  }
  for (const auto& [key, value] : preset.environment) configure["environment"][key] = escape_macros(value);
  for (const auto& [key, value] : preset.build_environment) build["environment"][key] = escape_macros(value);
  return indented_text(
      {{"version", 3}, {"configurePresets", Json::array({configure})}, {"buildPresets", Json::array({build})}});
}

Environment with_variables(Environment environment, const Variables& variables) {
  for (const auto& [name, value] : variables) environment.set(name, value);
  return environment;
}

}  // namespace kitprobe
