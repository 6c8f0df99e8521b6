#include "probe/project/saved_config.h"

#include "presets/json.h"
#include "presets/json_text.h"
#include "presets/regex.h"
#include "presets/user_files.h"
#include "probe/config/remembered.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/pins.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {
namespace {

constexpr std::array naming_a_kit{Requirement::cuda, Requirement::compiler, Requirement::kit, Requirement::backend};

// A range that was asked for stays. Otherwise the kit is named by its releases, which other machines can have too.
Requirements pair_of(const Kit& kit, const Requirements& asked) {
  const CompilerFacts facts = kit.compiler.facts.value_or(CompilerFacts());
  Requirements pair = toolkit_pins_of(kit, kit.cuda_version().first(2));
  pair.compiler = CompilerPin{facts.family, VersionRange::exactly(facts.release())};
  if (asked.cuda && asked.cuda->path.empty()) pair.cuda = asked.cuda;
  if (asked.compiler && asked.compiler->path.empty()) pair.compiler = asked.compiler;
  return pair;
}

// The value with the project's directory as ${sourceDir}. Nothing if it has any other absolute path.
std::optional<std::string> portable(const std::string& value, const Path& dir) {
  std::string text = replace_all(value + "/", dir.text() + "/", "${sourceDir}/");
  text.pop_back();
  constexpr std::string_view absolute_path = R"((^|[ ;:=,"'@]|(^| )-[A-Za-z]+)(/[^/ ]+/|~/|[A-Za-z]:[/\])|^/[a-z]+$)";
  return regex_finds(absolute_path, text) == false ? std::optional(text) : std::nullopt;
}

// Moves into the result what holds on any machine.
ConfigLayer take_portable(ConfigLayer& local, const Path& dir) {
  ConfigLayer shared;
  for (const RequirementRow& row : requirement_table()) {
    if (has(naming_a_kit, row.id) || contains(join(row.value.texts(local.requirements), ""), "/")) continue;
    row.assign(shared.requirements, local.requirements);
    row.assign(local.requirements, {});
  }
  std::erase_if(local.options.cache, [&](const auto& entry) {
    const auto value = portable(entry.second.value, dir);
    if (value) shared.options.cache[entry.first] = {*value, entry.second.type};
    return value.has_value();
  });
  std::erase_if(local.options.environment, [&](const auto& entry) {
    const auto value = portable(entry.second, dir);
    if (value) shared.options.environment[entry.first] = *value;
    return value.has_value();
  });
  for (const auto text : {&ProjectOptions::build_dir, &ProjectOptions::compiler_cache}) {
    if (const auto& value = local.options.*text) shared.options.*text = portable(*value, dir);
    if (shared.options.*text) (local.options.*text).reset();
  }
  std::swap(shared.options.inherit, local.options.inherit);
  std::swap(shared.options.infer, local.options.infer);
  std::swap(shared.options.clangd, local.options.clangd);
  return shared;
}

// A key is found as kitprobe.json is read: without regard to spaces, to a variable's type, or at the top to letter
// case.
const Span* find_key(const Span& object, const std::string& key, bool is_top) {
  return first_where(object.items, [&](const Span& item) {
    return is_top ? lowercase(trim(item.key)) == key : trim(before(item.key, ":")) == before(key, ":");
  });
}

void put(JsonText& file, const Span& object, const std::string& key, const Json& value) {
  const Span* old = find_key(object, key, &object == &file.root());
  if (old == nullptr) return file.append(object, key, value);
  if (file.value_at(*old) == value) return;
  if (file.holds_comment(*old)) {
    throw Stop({Code::comment_would_be_lost,
                fmt::format("\"{}\" in kitprobe.json must be rewritten, and holds a comment.", key),
                fmt::format("from line {}", file.line_of(*old)), "Move the comment out of that value."});
  }
  file.replace(*old, value);
}

std::string merged_text(const std::string& old_text, const Json& values, const Strings& outdated_keys) {
  JsonText file(old_text);
  for (const auto& [key, value] : values.items()) {
    if (!value.is_object() || find_key(file.root(), key, true) == nullptr) {
      put(file, file.root(), key, value);
      continue;
    }
    for (const auto& [name, inner] : value.items()) put(file, *find_key(file.root(), key, true), name, inner);
  }
  for (const std::string& key : outdated_keys) {
    const Span* old = values.contains(key) ? nullptr : find_key(file.root(), key, true);
    if (old != nullptr) file.erase(file.root(), static_cast<std::size_t>(old - file.root().items.data()));
  }
  return file.text();
}

}  // namespace

SavedConfig plan_saved_config(const Host& host, const Project& project, const std::vector<Kit>& kits) {
  const Config& config = project.config;
  const Path& dir = project.catalog.dir;
  const Path file = dir / "kitprobe.json";
  const auto old_text = read_user_file(host.files, file);
  const auto parsed = [&](const std::string& text) {
    return parse_config(host, text, file, Origin::Source::project_file);
  };
  const ConfigLayer old = old_text ? parsed(*old_text) : ConfigLayer();

  SavedConfig saved{.request = config.request};
  ConfigLayer& local = saved.request.remembered;
  ConfigLayer shared = take_portable(local, dir);
  // The file's options are for all its kits, and another language has another switch.
  const auto is_for_all = [&](const Need& need) {
    return std::ranges::all_of(
        kits, [&](const Kit& kit) { return !kit.toolkit || needs_language_of(backend_of(kit)) == need.language; });
  };
  for (const Need& need : kits.front().toolkit ? filtered(config.needs, is_for_all) : Needs()) {
    if (need.is_certain && need.option() != nullptr) shared.options.cache[need.option()->name] = {need.option()->value};
  }
  // The file's own list of kits stays, unless flags have replaced it.
  const auto is_asked_for = [&](Requirement id) { return row_of(id).value.is_set(local.requirements); };
  const bool names_kits = old.kits.empty() || std::ranges::any_of(naming_a_kit, is_asked_for);
  if (names_kits && kits.size() == 1) shared.requirements = pair_of(kits[0], config.wanted()).over(shared.requirements);
  if (names_kits && kits.size() > 1) shared.kits = map_to(kits, [](const Kit& kit) { return pair_of(kit, {}); });
  for (const Requirement id : naming_a_kit) row_of(id).assign(local.requirements, {});

  Strings keys_of_kits = map_to(naming_a_kit, [](Requirement id) { return std::string(row_of(id).key); });
  keys_of_kits.emplace_back("kits");
  const std::string text =
      merged_text(old_text.value_or("{\n}\n"), to_json(shared), names_kits ? keys_of_kits : Strings());
  saved.change = change_of(file, old_text, text);
  saved.request.config_digest = digest_of(parsed(text));
  saved.options = local.over(parsed(text)).options;
  saved.options.inherit = project.plan.options.inherit;
  const auto is_saved = [&](const Need& need) {
    return need.option() && saved.options.cache.contains(need.option()->name);
  };
  if (saved.request.needs) std::erase_if(*saved.request.needs, is_saved);
  if (const Strings left_out = flags_of(local); !left_out.empty()) {
    saved.findings.push_back({Code::options_not_carried,
                              "Values with this machine's paths were not saved in kitprobe.json.", join(left_out, "\n"),
                              "The presets keep it. For others, write the path with ${sourceDir} or $penv{NAME}."});
  }
  return saved;
}

}  // namespace kitprobe
