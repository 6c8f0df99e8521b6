#include "probe/config/layer.h"

#include <functional>

#include "presets/json.h"
#include "presets/json_text.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/host/home.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {
namespace {

[[noreturn]] void refuse(std::string message, std::string fix) {
  throw Stop({Code::usage, std::move(message), "", std::move(fix)});
}

// One value of the file, with its position.
class Entry {
 public:
  Entry(const JsonText& file, const Span& span) : file_(file), span_(span), opener_(file.text().at(span.value)) {}

  const std::string& key() const { return span_.key; }
  std::size_t line() const { return file_.line_of(span_); }
  std::string place() const {
    const std::size_t line_start = file_.text().rfind('\n', span_.start) + 1;  // npos + 1 is the start of the text
    std::string_view ahead = std::string_view(file_.text()).substr(line_start, span_.start - line_start);
    if (ahead.starts_with("\xEF\xBB\xBF")) ahead.remove_prefix(3);  // editors do not count a byte-order mark
    const auto letters = std::ranges::count_if(ahead, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
    return fmt::format("line {}, column {}", line(), letters + 1);
  }

  // A number is returned as it was typed, so that 12.10 differs from 12.1.
  std::string text() const {
    const Json value = file_.value_at(span_);
    if (value.is_string()) return value;
    if (value.is_boolean()) return value.get<bool>() ? "ON" : "OFF";
    if (!value.is_number()) refuse("Expected a string or a number.", "Write one, or leave the key out.");
    return file_.text().substr(span_.value, span_.end - span_.value);
  }

  bool boolean() const {
    const std::string word = lowercase(trim(text()));
    if (!has(Strings{"on", "off", "true", "false"}, word)) refuse("Expected true or false.", "Write one of them.");
    return word == "on" || word == "true";
  }

  Strings texts() const { return map_to(items(), &Entry::text); }

  // A lone value is a list of one.
  std::vector<Entry> items() const {
    if (opener_ != '[') return {*this};
    return map_to(span_.items, [&](const Span& item) { return Entry(file_, item); });
  }

  std::vector<Entry> members() const {
    if (opener_ != '{') refuse("Expected an object.", R"(Write {"name": value}.)");
    return map_to(span_.items, [&](const Span& item) { return Entry(file_, item); });
  }

 private:
  const JsonText& file_;
  const Span& span_;
  char opener_;
};

template <typename Value>
using Readers = std::vector<std::pair<std::string, std::function<void(const Entry&, Value&)>>>;

// An error is reported at the position of the innermost key that caused it.
template <typename Value>
Value read_object(const Readers<Value>& readers, const Entry& object, Value value = {}) {
  const Strings keys = map_to(readers, [](const auto& one) { return one.first; });
  Strings seen;
  for (const Entry& entry : object.members()) {
    const std::string key = lowercase(trim(entry.key()));
    try {
      const auto* reader = first_where(readers, [&](const auto& one) { return one.first == key; });
      if (reader == nullptr) {
        refuse(fmt::format("\"{}\" is not a key.", entry.key()),
               fmt::format("Did you mean \"{}\"? The keys here are {}.", nearest_word(key, keys), join(keys, ", ")));
      }
      if (has(seen, key)) refuse(fmt::format("\"{}\" is given twice.", key), "Remove one of them.");
      seen.push_back(key);
      reader->second(entry, value);
    } catch (const Stop& stop) {
      const Finding& cause = stop.finding();
      if (cause.code == Code::file_invalid) throw;
      throw Stop({Code::file_invalid, fmt::format("{}: {}", entry.place(), cause.message),
                  fmt::format("in the key \"{}\"", entry.key()), cause.fix});
    }
  }
  return value;
}

SkipRule read_skip_rule(const Entry& object) {
  const Readers<SkipRule> readers{
      {"check", [](const Entry& entry, SkipRule& to) { to.check = lowercase(trim(entry.text())); }},
      {"cuda", [](const Entry& entry, SkipRule& to) { to.cuda = parse_versions(entry.text()); }},
      {"reason", [](const Entry& entry, SkipRule& to) { to.reason = trim(entry.text()); }}};
  SkipRule rule = read_object(readers, object);
  if (rule.check.empty() || rule.reason.empty())
    refuse("A skip needs a check and a reason.", R"(Write {"check": "conv2d", "cuda": "<12.4", "reason": "why"}.)");
  return rule;
}

Code read_code(const Entry& entry) {
  const std::string name = lowercase(trim(entry.text()));
  if (const auto code = code_named(name)) return *code;
  const Strings names = map_to(all_codes(), [](const CodeFacts& facts) { return std::string(facts.name); });
  refuse(fmt::format("No finding has the code \"{}\".", name),
         fmt::format("Did you mean \"{}\"?", nearest_word(name, names)));
}

// Allowing any other code would call a kit proven that is not.
Code read_allowed_code(const Entry& entry) {
  const Code code = read_code(entry);
  if (has(health_codes, code)) return code;
  const Strings names = map_to(health_codes, [](Code one) { return std::string(name_of(one)); });
  refuse(fmt::format("{} cannot be allowed.", name_of(code)),
         fmt::format("Only these can: {}. To leave a check out, use \"skip\".", join(names, ", ")));
}

void require_no_conflict(const SeverityRules& rules) {
  for (const Code code : rules.allow) {
    if (has(rules.fail_on, code))
      refuse(fmt::format("{} is in both \"fail_on\" and \"allow\".", name_of(code)), "Remove one of them.");
  }
}

void add_cache_variable(ProjectOptions& options, std::string_view typed_name, std::string_view value,
                        std::string origin) {
  const std::string name(trim(before(typed_name, ":")));
  const std::string type = uppercase(trim(after(typed_name, ":").value_or("")));
  if (name.empty() || !has(std::array{"", "BOOL", "PATH", "FILEPATH", "STRING", "INTERNAL"}, type)) {
    refuse(fmt::format("\"{}\" is not a cache variable.", typed_name), "Write NAME, or NAME:TYPE as in NAME:BOOL.");
  }
  options.cache[name] = {std::string(value), type};
  options.origins[name] = std::move(origin);
}

void add_environment_variable(ProjectOptions& options, const Entry& entry, std::string origin) {
  const std::string name(trim(entry.key()));
  if (name.empty() || contains(name, "=")) refuse(fmt::format("\"{}\" is no variable's name.", name), "Rename it.");
  options.environment[name] = entry.text();
  options.origins[name] = std::move(origin);
}

constexpr std::string_view gpus_prefix = "gpus.";

// The file being parsed.
struct Source {
  const Host& host;
  const Path& file;
  Origin::Source kind;

  std::string with_home(std::string_view text) const { return with_home_expanded(host.files, host.environment, text); }
  // A variable's value need not be a path, so only ~/ is taken for one.
  std::string value_of(const Entry& variable) const {
    return variable.text().starts_with("~/") ? with_home(variable.text()) : variable.text();
  }

  Origin origin_of(const Entry& entry) const {
    if (kind == Origin::Source::record) return {kind, "an earlier `kitprobe setup`, which `--fresh` forgets"};
    return {kind, fmt::format("{}, line {}", file, entry.line())};
  }
};

// A reader for each requirement that `is_wanted` accepts.
Readers<ConfigLayer> requirement_readers(const Source& source, bool (*is_wanted)(const RequirementRow&)) {
  Readers<ConfigLayer> readers;
  for (const RequirementRow& row : requirement_table()) {
    if (!is_wanted(row)) continue;
    const auto read = [&source, &row](const Entry& entry, ConfigLayer& to) {
      const std::string text = row.value.form == RequirementRow::Form::list ? join(entry.texts(), ",") : entry.text();
      row.read(source.host, source.file.parent(), source.with_home(text), source.origin_of(entry), to.requirements);
    };
    readers.emplace_back(after(row.key, gpus_prefix).value_or(row.key), read);
  }
  return readers;
}

void read_gpus(const Source& source, const Entry& object, ConfigLayer& to) {
  to = read_object(requirement_readers(source, [](const auto& row) { return row.key.starts_with(gpus_prefix); }),
                   object, to);
  if (!object.members().empty()) return;
  to.requirements.gpu_count = 1;
  to.requirements.origins[Requirement::gpu_count] = source.origin_of(object);
}

void read_kits(const Source& source, const Entry& list, ConfigLayer& to) {
  const auto readers = requirement_readers(source, [](const auto& row) { return row.is_about_kit(); });
  to.kits = map_to(list.items(), [&](const Entry& kit) { return read_object(readers, kit).requirements; });
  if (to.kits.empty()) refuse("The list of kits is empty.", "Add one, or leave the key out.");
}

Readers<ConfigLayer> config_readers(const Source& source) {
  using E = const Entry&;
  auto readers = requirement_readers(source, [](const auto& row) { return !row.key.starts_with(gpus_prefix); });
  readers.emplace_back("gpus", [&](E e, ConfigLayer& to) { read_gpus(source, e, to); });
  readers.emplace_back("kits", [&](E e, ConfigLayer& to) { read_kits(source, e, to); });
  readers.emplace_back("cache", [&](E e, ConfigLayer& to) {
    for (E one : e.members())
      add_cache_variable(to.options, one.key(), source.value_of(one), source.origin_of(one).text);
  });
  readers.emplace_back("environment", [&](E e, ConfigLayer& to) {
    for (E one : e.members()) add_environment_variable(to.options, one, source.origin_of(one).text);
  });
  readers.emplace_back("skip", [](E e, ConfigLayer& to) { to.skips = map_to(e.items(), read_skip_rule); });
  readers.emplace_back("fail_on", [](E e, ConfigLayer& to) {
    to.severities.fail_on = map_to(e.items(), read_code);
    require_no_conflict(to.severities);
  });
  readers.emplace_back("allow", [](E e, ConfigLayer& to) {
    to.severities.allow = map_to(e.items(), read_allowed_code);
    require_no_conflict(to.severities);
  });
  readers.emplace_back("inherit", [&](E e, ConfigLayer& to) {
    to.options.inherit = e.texts();
    to.options.origins["inherit"] = source.origin_of(e).text;
  });
  readers.emplace_back("build_dir", [&](E e, ConfigLayer& to) { to.options.build_dir = source.with_home(e.text()); });
  readers.emplace_back("compiler_cache",
                       [&](E e, ConfigLayer& to) { to.options.compiler_cache = source.with_home(trim(e.text())); });
  readers.emplace_back("clangd", [](E e, ConfigLayer& to) { to.options.clangd = e.boolean(); });
  readers.emplace_back("infer", [](E e, ConfigLayer& to) { to.options.infer = e.boolean(); });
  readers.emplace_back("$schema", [](E, ConfigLayer&) {});
  return readers;
}

void add_requirements(Json& json, const Requirements& wanted) {
  using enum RequirementRow::Form;
  for (const RequirementRow& row : requirement_table()) {
    if (!row.value.is_set(wanted)) continue;
    const Strings texts = row.value.texts(wanted);
    const auto inner = after(row.key, gpus_prefix);
    Json& place = inner ? json["gpus"][*inner] : json[row.key];
    place = row.value.form == list ? Json(texts) : Json(texts.front());
    if (row.value.form == number) place = Json::parse(texts.front());
  }
}

}  // namespace

ConfigLayer ConfigLayer::over(const ConfigLayer& weaker) const {
  ProjectOptions merged = options;
  merged.cache.insert(weaker.options.cache.begin(), weaker.options.cache.end());
  merged.environment.insert(weaker.options.environment.begin(), weaker.options.environment.end());
  merged.origins.insert(weaker.options.origins.begin(), weaker.options.origins.end());
  if (!merged.inherit) merged.inherit = weaker.options.inherit;
  if (!merged.build_dir) merged.build_dir = weaker.options.build_dir;
  if (!merged.compiler_cache) merged.compiler_cache = weaker.options.compiler_cache;
  if (!merged.clangd) merged.clangd = weaker.options.clangd;
  if (!merged.infer) merged.infer = weaker.options.infer;
  const bool has_severities = !severities.fail_on.empty() || !severities.allow.empty();
  return {requirements.over(weaker.requirements), merged, skips.empty() ? weaker.skips : skips,
          kits.empty() ? weaker.kits : kits, has_severities ? severities : weaker.severities};
}

void add_definition(ProjectOptions& options, std::string_view definition) {
  const auto value = after(definition, "=");
  if (!value) refuse(fmt::format("`-D {}` has no value.", definition), "Write `-D NAME=VALUE`.");
  add_cache_variable(options, before(definition, "="), *value, "`-D`");
}

ConfigLayer parse_config(const Host& host, const std::string& text, const Path& file, Origin::Source source) {
  parse_json_object(text, file);
  const JsonText json(text);
  try {
    return read_object(config_readers({host, file, source}), Entry(json, json.root()));
  } catch (const Stop& stop) {
    throw Stop(stop.finding().saying(fmt::format("{}, {}", file, stop.finding().message)));
  }
}

Json to_json(const ConfigLayer& layer) {
  Json json = Json::object();
  add_requirements(json, layer.requirements);
  for (const Requirements& kit : layer.kits) add_requirements(json["kits"].emplace_back(Json::object()), kit);
  const ProjectOptions& options = layer.options;
  for (const auto& [name, entry] : options.cache) {
    json["cache"][entry.type.empty() ? name : name + ":" + entry.type] = entry.value;
  }
  if (!options.environment.empty()) json["environment"] = options.environment;
  if (options.inherit) json["inherit"] = *options.inherit;
  if (options.build_dir) json["build_dir"] = *options.build_dir;
  if (options.compiler_cache) json["compiler_cache"] = *options.compiler_cache;
  if (options.clangd) json["clangd"] = *options.clangd;
  if (options.infer) json["infer"] = *options.infer;
  return json;
}

std::string digest_of(const ConfigLayer& layer) {
  const std::string text = compact_text(to_json(layer));
  return text == "{}" ? "" : digest({text}, 8);
}

}  // namespace kitprobe
