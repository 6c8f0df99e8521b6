#include "presets/emit.h"

#include "presets/json.h"
#include "presets/macros.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/ids.h"
#include "toolchains/kits/settings.h"

namespace kitprobe {
namespace {

const std::string build_type_variable = "CMAKE_BUILD_TYPE";

[[noreturn]] void refuse_option(const ProjectOptions& options, const std::string& name) {
  throw Stop({Code::usage, fmt::format("{} belongs to the kit, and cannot be set as an option.", name),
              "the preset would no longer be the kit that it is named for\n" + options.origin_of(name),
              "Choose with `--cuda`, `--compiler`, `--arch`, `--std`, `--generator` or `--with`."});
}

class Emitter {
 public:
  Emitter(const PresetPlan& plan, const Kit& kit, const Json& record, bool is_primary)
      : plan_(plan),
        kit_(kit),
        is_primary_(is_primary),
        record_(record),
        files_(toolchain_files(kit, plan.toolchain_options())),
        toolchain_(fmt::format("${{sourceDir}}/{}/{}", own_dir_name, files_.front().name)) {}

  GeneratedPresets emit(const Files& files) {
    add_configure_presets();
    add_companions(PresetKind::build, plan_.inherited.build);
    add_companions(PresetKind::test, plan_.inherited.test);
    if (has_workflows()) add_workflows();
    note_toolchain_file_overrides(files);
    Findings findings;
    if (!overridden_.empty()) {
      findings.push_back({Code::parent_overridden, fmt::format("The kit overrides {}.", join(overridden_, ", ")),
                          "the project's own preset or toolchain file sets them too",
                          "To keep one, ask for it with `--cuda`, `--compiler`, `--arch` or `--generator`."});
    }
    return {presets_, files_, findings,
            plan_.options.clangd == true ? std::optional(clangd_files(kit_, plan_.dir, unescaped_build_dir()))
                                         : std::nullopt};
  }

 private:
  // A user's preset may have taken the name of the last variant. It is then left out.
  std::vector<BuildVariant> variants() const {
    std::vector<BuildVariant> all(build_variants.begin(), build_variants.end());
    const auto is_taken = [&](const std::string& stem) {
      return has(plan_.taken_names, stem + std::string(all.back().suffix));
    };
    if (plan_.keeps_first_form || std::ranges::any_of(stems(), is_taken)) all.pop_back();
    return all;
  }

  Strings stems() const { return is_primary_ ? Strings{kit_.name, std::string(alias_name)} : Strings{kit_.name}; }

  // Only the kit's first preset stores the whole record. The others store just enough to find that one.
  void add(PresetKind kind, Json body) {
    const std::string written = digest_of_preset(body);
    Json& marker = body["vendor"][vendor_key] = presets_.empty() ? record_ : Json::object();
    for (const char* key : {"format", "kit", "requirements"}) marker[key] = record_.at(key);
    marker["digest"] = written;
    presets_.emplace_back(kind, plan_.dir / user_presets_name, std::move(body));
  }

  // Two kits cannot share a build directory, so only the chosen kit gets a requested one without a suffix.
  std::string build_dir() const {
    if (!plan_.options.build_dir) return fmt::format("${{sourceDir}}/build/{}-{}", kit_.name, id_of(kit_));
    const Path fixed = Path(escape_option(*plan_.options.build_dir), plan_.dir.syntax()).normal();
    const bool is_anchored =
        fixed.is_absolute() || fixed.text().starts_with("${sourceDir}") || fixed.text().starts_with("$penv{");
    return (is_anchored ? "" : "${sourceDir}/") + fixed.text() + (is_primary_ ? "" : "-" + kit_.name);
  }

  std::string unescaped_build_dir() const {
    return replace_all(replace_all(build_dir(), "${sourceDir}/", ""), "${dollar}", "$");
  }

  // The project's own value for a cache variable, escaped for a preset.
  std::optional<std::string> project_value(const std::string& name) const {
    const CacheVariables& inherited = plan_.inherited.configure.fields.cache;
    if (plan_.options.cache.contains(name)) return escape_option(plan_.options.cache.at(name).value);
    return inherited.contains(name) ? std::optional(inherited.at(name).value) : std::nullopt;
  }

  std::string build_type() const { return project_value(build_type_variable).value_or("Release"); }

  Json cache_variables() {
    Json variables = Json::object();
    const auto set_default = [&](const std::string& name, const std::string& value) {
      if (!project_value(name)) variables[name] = value;
    };
    const auto force = [&](const Setting& setting) {
      const std::string value = escape_macros(setting.value);
      const bool differs = project_value(setting.name).value_or(value) != value;
      if (differs && plan_.options.cache.contains(setting.name)) refuse_option(plan_.options, setting.name);
      if (differs) add_once(overridden_, setting.name);
      variables[setting.name] = value;
    };
    set_default(build_type_variable, build_type());
    set_default("CMAKE_EXPORT_COMPILE_COMMANDS", "ON");
    // The toolchain file sets the tools too. They are repeated here for IDEs, and to override a parent preset.
    std::ranges::for_each(tool_variables(kit_), force);
    const MsvcFacts* msvc = kit_.compiler.msvc();
    if (msvc != nullptr && is_visual_studio(kit_.generator)) {
      force({"CMAKE_GENERATOR_INSTANCE", msvc->studio.root.text()});
    } else {
      force({"CMAKE_MAKE_PROGRAM", kit_.build_program.path.text()});
    }
    std::ranges::for_each(language_variables(kit_, "ARCHITECTURES", text_of(kit_.architectures, ";")), force);
    for (const Setting& setting : finder_variables(kit_)) {
      if (project_value(setting.name)) force(setting);
    }
    if (plan_.pins_standard) force({"CMAKE_CXX_STANDARD", std::to_string(kit_.standard)});
    if (plan_.pins_standard)
      std::ranges::for_each(language_variables(kit_, "STANDARD", std::to_string(kit_.standard)), force);
    for (const Setting& setting : launcher_variables(kit_, plan_.compiler_cache))
      variables[setting.name] = escape_macros(setting.value);

    for (const auto& [name, entry] : plan_.options.cache) {
      const std::string value = escape_option(entry.value);
      if (name == toolchain_variable) continue;
      variables[name] = entry.type.empty() ? Json(value) : Json{{"type", entry.type}, {"value", value}};
    }
    return variables;
  }

  // On Windows, Path and PATH are one variable but two keys in a preset, so use upper case throughout.
  std::string canonical_name(const std::string& name) const { return plan_.dir.is_windows() ? uppercase(name) : name; }

  // Merges the kit's and the user's variables over the inherited ones.
  Json environment_over(const Variables& of_parents) {
    Variables own;
    for (const auto& [name, value] : plan_.options.environment) own[canonical_name(name)] = escape_option(value);
    Variables below_kit;  // the user's over the inherited
    for (const auto& [name, value] : of_parents) below_kit[canonical_name(name)] = value;
    for (const auto& [name, value] : own) below_kit[name] = value;
    Json variables{{toolchain_variable, toolchain_}};
    Settings settings = kit_environment(kit_);
    append(settings, launcher_variables(kit_, plan_.compiler_cache));  // for sub-builds
    for (const Setting& setting : settings) {
      const std::string& name = setting.name;
      const std::string value = escape_macros(setting.value);
      const auto base = below_kit.contains(name) ? std::optional(below_kit.at(name)) : std::nullopt;
      if (setting.mode == Setting::Mode::assign) {
        if (own.contains(name) && base != value) refuse_option(plan_.options, name);
        if (base && base != value) add_once(overridden_, name);
        variables[name] = value;
      } else {
        const std::string rest = base.value_or(fmt::format("$penv{{{}}}", name));
        variables[name] = setting.mode == Setting::Mode::prepend_path ? join({value, rest}, list_separator(kit_))
                                                                      : join({rest, value}, " ");
      }
    }
    for (const auto& [name, value] : own) variables.emplace(name, value);
    for (const auto& [name, value] : of_parents) {
      if (canonical_name(name) != name && variables.contains(canonical_name(name))) variables[name] = nullptr;
    }
    return variables;
  }

  void add_configure_presets() {
    const InheritedPreset& inherited = plan_.inherited.configure;
    const std::string generator(name_of(kit_.generator));
    if (!has(Strings{"", generator}, inherited.fields.generator)) overridden_.emplace_back("the generator");

    Json release{{"name", kit_.name}, {"displayName", versions_of(kit_)}};
    if (!inherited.parents.empty()) release["inherits"] = inherited.parents;
    release["generator"] = generator;
    if (const MsvcFacts* msvc = kit_.compiler.msvc()) {
      // With Ninja, CMake ignores "architecture" and "toolset", but an IDE uses them to run vcvars.
      const bool is_ide = is_visual_studio(kit_.generator);
      const char* strategy = is_ide ? "set" : "external";
      const std::string toolset = is_ide ? generator_toolset(kit_).value_or("")
                                         : fmt::format("host=x64,version={}", msvc->toolset.version.first(2));
      release["architecture"] = {{"value", "x64"}, {"strategy", strategy}};
      release["toolset"] = {{"value", toolset}, {"strategy", strategy}};
    }
    release["binaryDir"] = build_dir();
    release["toolchainFile"] = toolchain_;
    if (!kit_.cmake.is_default) release["cmakeExecutable"] = kit_.cmake.path.text();
    release["cacheVariables"] = cache_variables();
    release["environment"] = environment_over(inherited.fields.environment);
    add(PresetKind::configure, release);
    for (const auto& [suffix, type] : variants()) {
      if (suffix.empty()) continue;
      add(PresetKind::configure, {{"name", kit_.name + std::string(suffix)},
                                  {"displayName", fmt::format("{}, {}", versions_of(kit_), type)},
                                  {"inherits", kit_.name},
                                  {"binaryDir", build_dir().append(suffix)},
                                  {"cacheVariables", {{build_type_variable, type}}}});
    }
    for (const auto& [suffix, type] : is_primary_ ? variants() : std::vector<BuildVariant>()) {
      add(PresetKind::configure, {{"name", std::string(alias_name).append(suffix)},
                                  {"displayName", fmt::format("The chosen kit: {}{}", kit_.name, suffix)},
                                  {"inherits", kit_.name + std::string(suffix)}});
    }
  }

  Json companion(PresetKind kind, const InheritedPreset& inherited, const std::string& name, std::string_view type) {
    Json body{{"name", name}, {"configurePreset", name}};
    if (!inherited.parents.empty()) {
      body["inherits"] = inherited.parents;
      body["inheritConfigureEnvironment"] = true;
    } else {
      for (const auto& [variable, value] : inherited.fields.environment) body["environment"][variable] = value;
      if (kind == PresetKind::test) body["output"]["outputOnFailure"] = true;
    }
    // A parent's variable would override the configure preset's, so repeat the kit's value here.
    const Json variables =
        inherited.fields.environment.empty() ? Json::object() : environment_over(inherited.fields.environment);
    for (const auto& entry : variables.items()) {
      const auto is_same_variable = [&](const auto& theirs) {
        return canonical_name(theirs.first) == canonical_name(entry.key());
      };
      if (std::ranges::any_of(inherited.fields.environment, is_same_variable))
        body["environment"][entry.key()] = entry.value();
    }
    if (!inherited.parents.empty() || is_multi_config(kit_.generator)) {
      body["configuration"] = type.empty() ? build_type() : std::string(type);
    }
    return body;
  }

  void add_companions(PresetKind kind, const InheritedPreset& inherited) {
    for (const std::string& stem : stems()) {
      for (const auto& [suffix, type] : variants())
        add(kind, companion(kind, inherited, stem + std::string(suffix), type));
    }
  }

  // A CMake that is too old for workflows would refuse every preset of the file, the user's too. So would Visual
  // Studio, which reads the file itself, and only in its newer releases knows that schema.
  bool has_workflows() const {
    if (const MsvcFacts* msvc = kit_.compiler.msvc(); msvc != nullptr && msvc->studio.version.major() < 18)
      return false;
    const Version least{3, 25};
    return is_primary_ && plan_.may_have_workflows && !plan_.keeps_first_form && kit_.cmake.version >= least &&
           (kit_.cmake_on_path.empty() || kit_.cmake_on_path >= least);
  }

  void add_workflows() {
    for (const auto& [suffix, type] : variants()) {
      const std::string name = std::string(alias_name).append(suffix);
      if (has(plan_.taken_names, name)) continue;
      const auto step = [&](const char* kind) { return Json{{"type", kind}, {"name", name}}; };
      add(PresetKind::workflow, {{"name", name}, {"steps", {step("configure"), step("build"), step("test")}}});
    }
  }

  void note_toolchain_file_overrides(const Files& files) {
    const std::string text = lowercase(read_or_empty(files, plan_.inherited.toolchain_file));
    Settings owned = tool_variables(kit_);
    owned.push_back({backend_of(kit_).cmake_variable("ARCHITECTURES"), text_of(kit_.architectures, ";")});
    for (const Setting& setting : owned) {
      const auto rest = after(text, lowercase(fmt::format("set({} ", setting.name)));
      if (rest && !contains(before(*rest, ")"), lowercase(setting.value))) add_once(overridden_, setting.name);
    }
  }

  const PresetPlan& plan_;
  const Kit& kit_;
  bool is_primary_;
  const Json& record_;
  GeneratedFiles files_;
  std::string toolchain_;
  Presets presets_;
  Strings overridden_;
};

}  // namespace

GeneratedPresets emit(const Files& files, const PresetPlan& plan, const Kit& kit, const Json& record, bool is_primary) {
  return Emitter(plan, kit, record, is_primary).emit(files);
}

}  // namespace kitprobe
