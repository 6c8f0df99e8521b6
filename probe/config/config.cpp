#include "probe/config/config.h"

#include <functional>

#include "presets/json.h"
#include "presets/json_text.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

[[noreturn]] void refuse(std::string message, std::string fix) {
  throw Stop({Code::usage, std::move(message), "", std::move(fix)});
}

// One value of the file, with its place.
class Entry {
 public:
  Entry(const JsonText& file, const Span& span) : file_(file), span_(span), opener_(file.text().at(span.value)) {}

  const std::string& key() const { return span_.key; }
  std::string place() const {
    const std::size_t line_start = file_.text().rfind('\n', span_.start) + 1;  // npos + 1 is the start of the text
    std::string_view ahead = std::string_view(file_.text()).substr(line_start, span_.start - line_start);
    if (ahead.starts_with("\xEF\xBB\xBF")) ahead.remove_prefix(3);  // an editor counts no byte-order mark
    const auto letters = std::ranges::count_if(ahead, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
    return fmt::format("line {}, column {}", file_.line_of(span_), letters + 1);
  }

  // A number is taken as it was typed, so that 12.10 stays apart from 12.1.
  std::string text() const {
    const Json value = file_.value_at(span_);
    if (value.is_string()) return value;
    if (value.is_boolean()) return value.get<bool>() ? "ON" : "OFF";
    if (!value.is_number()) refuse("A text or a number belongs here.", "Write one, or leave the key out.");
    return file_.text().substr(span_.value, span_.end - span_.value);
  }

  Strings texts() const { return map_to(items(), &Entry::text); }

  // A lone value is a list of one.
  std::vector<Entry> items() const {
    if (opener_ != '[') return {*this};
    return map_to(span_.items, [&](const Span& item) { return Entry(file_, item); });
  }

  std::vector<Entry> members() const {
    if (opener_ != '{') refuse("An object belongs here.", R"(Write {"name": value}.)");
    return map_to(span_.items, [&](const Span& item) { return Entry(file_, item); });
  }

 private:
  const JsonText& file_;
  const Span& span_;
  char opener_;
};

template <typename Value>
using Readers = std::vector<std::pair<std::string, std::function<void(const Entry&, Value&)>>>;

// A refusal gets the place of the innermost key that it is about.
template <typename Value>
Value read_object(const Readers<Value>& readers, const Entry& object) {
  const Strings keys = map_to(readers, [](const auto& one) { return one.first; });
  Value value;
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

double positive_number(const Entry& entry, bool whole) {
  const Json number = Json::parse(entry.text(), nullptr, false);
  if (!(whole ? number.is_number_integer() : number.is_number()) || number <= 0 || number > 1'000'000) {
    refuse(fmt::format("\"{}\" cannot be {}.", entry.key(), entry.text()),
           whole ? "Write a whole number above 0, with no point." : "Write a number above 0.");
  }
  return number;
}

GpuNeeds read_gpu_needs(const Entry& object) {
  const Readers<GpuNeeds> readers{
      {"count", [](const Entry& entry, GpuNeeds& to) { to.count = static_cast<int>(positive_number(entry, true)); }},
      {"name", [](const Entry& entry, GpuNeeds& to) { to.name = trim(entry.text()); }},
      {"memory_gib", [](const Entry& entry, GpuNeeds& to) { to.memory_gib = positive_number(entry, false); }}};
  return read_object(readers, object);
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

void add_cache_variable(CacheVariables& cache, std::string_view typed_name, std::string_view value) {
  const std::string name(trim(before(typed_name, ":")));
  const std::string type = uppercase(trim(after(typed_name, ":").value_or("")));
  if (name.empty() || !has(std::array{"", "BOOL", "PATH", "FILEPATH", "STRING", "INTERNAL"}, type)) {
    refuse(fmt::format("\"{}\" is not a cache variable.", typed_name), "Write NAME, or NAME:TYPE as in NAME:BOOL.");
  }
  cache[name] = {std::string(value), type};
}

void add_environment_variable(Variables& environment, const Entry& entry) {
  const std::string name(trim(entry.key()));
  if (name.empty() || contains(name, "=")) refuse(fmt::format("\"{}\" is no variable's name.", name), "Rename it.");
  environment[name] = entry.text();
}

Readers<Config> kit_readers(const Host& host, const Path& folder) {
  using E = const Entry&;
  return {
      {"cuda", [folder](E e, Config& to) { to.requirements.cuda = parse_cuda_pin(folder, e.text()); }},
      {"compiler",
       [&host, folder](E e, Config& to) { to.requirements.compiler = parse_compiler_pin(host, folder, e.text()); }},
      {"arch", [](E e, Config& to) { to.requirements.architectures = parse_architectures(join(e.texts(), ",")); }},
      {"std", [](E e, Config& to) { to.requirements.standard = parse_standard(e.text()); }},
      {"with", [](E e, Config& to) { to.requirements.libraries = parse_library_needs(join(e.texts(), ",")); }},
      {"generator", [](E e, Config& to) { to.requirements.generator = parse_generator_name(e.text()); }},
      {"cmake", [&host, folder](E e, Config& to) { parse_cmake_pin(host, folder, e.text(), to.requirements); }},
      {"visual_studio", [](E e, Config& to) { to.requirements.visual_studio = parse_versions(e.text()); }},
      {"windows_sdk", [](E e, Config& to) { to.requirements.windows_sdk = parse_versions(e.text()); }},
      {"match_python",
       [&host, folder](E e, Config& to) { to.requirements.python = parse_program(host, folder, e.text()); }},
  };
}

Readers<Config> config_readers(const Host& host, const Path& folder) {
  using E = const Entry&;
  Readers<Config> readers = kit_readers(host, folder);
  append(readers, {
                      {"kits",
                       [readers](E e, Config& to) {
                         to.kits = map_to(e.items(), [&](E kit) { return read_object(readers, kit).requirements; });
                         if (to.kits.empty()) refuse("The list of kits is empty.", "Add one, or leave the key out.");
                       }},
                      {"gpu", [](E e, Config& to) { to.requirements.gpu = parse_gpu_mode(e.text()); }},
                      {"driver", [](E e, Config& to) { to.requirements.driver = parse_versions(e.text()); }},
                      {"gpus", [](E e, Config& to) { to.requirements.gpus = read_gpu_needs(e); }},
                      {"cache",
                       [](E e, Config& to) {
                         for (E variable : e.members())
                           add_cache_variable(to.options.cache, variable.key(), variable.text());
                       }},
                      {"environment",
                       [](E e, Config& to) {
                         for (E variable : e.members()) add_environment_variable(to.options.environment, variable);
                       }},
                      {"skip", [](E e, Config& to) { to.skips = map_to(e.items(), read_skip_rule); }},
                      {"inherit", [](E e, Config& to) { to.options.inherit = e.texts(); }},
                      {"build_dir", [](E e, Config& to) { to.options.build_folder = e.text(); }},
                      {"$schema", [](E, Config&) {}},
                  });
  return readers;
}

void add_requirements(Json& json, const Requirements& wanted) {
  if (wanted.cuda) json["cuda"] = wanted.cuda->text();
  if (wanted.compiler) json["compiler"] = wanted.compiler->text();
  if (wanted.architectures) json["arch"] = map_to(*wanted.architectures, &Architecture::text);
  if (wanted.standard) json["std"] = *wanted.standard;
  if (wanted.libraries) json["with"] = map_to(*wanted.libraries, &LibraryNeed::text);
  if (wanted.generator) json["generator"] = name_of(*wanted.generator);
  if (wanted.cmake) json["cmake"] = wanted.cmake->text();
  if (wanted.cmake_versions) json["cmake"] = wanted.cmake_versions->text();
  if (wanted.visual_studio) json["visual_studio"] = wanted.visual_studio->text();
  if (wanted.windows_sdk) json["windows_sdk"] = wanted.windows_sdk->text();
  if (wanted.python) json["match_python"] = wanted.python->text();
  if (wanted.gpu) json["gpu"] = std::array{"auto", "require", "off"}.at(static_cast<std::size_t>(*wanted.gpu));
  if (wanted.driver) json["driver"] = wanted.driver->text();
  if (!wanted.gpus) return;
  Json& gpus = json["gpus"] = Json::object();
  if (wanted.gpus->count) gpus["count"] = *wanted.gpus->count;
  if (!wanted.gpus->name.empty()) gpus["name"] = wanted.gpus->name;
  if (wanted.gpus->memory_gib) gpus["memory_gib"] = *wanted.gpus->memory_gib;
}

}  // namespace

ProjectOptions ProjectOptions::over(const ProjectOptions& weaker) const {
  ProjectOptions merged = *this;
  merged.cache.insert(weaker.cache.begin(), weaker.cache.end());
  merged.environment.insert(weaker.environment.begin(), weaker.environment.end());
  if (!inherit) merged.inherit = weaker.inherit;
  if (!build_folder) merged.build_folder = weaker.build_folder;
  return merged;
}

void add_definition(CacheVariables& cache, std::string_view definition) {
  const auto value = after(definition, "=");
  if (!value) refuse(fmt::format("`-D {}` has no value.", definition), "Write `-D NAME=VALUE`.");
  add_cache_variable(cache, before(definition, "="), *value);
}

Config parse_config(const Host& host, const std::string& text, const Path& file) {
  parse_json_object(text, file);
  const JsonText source(text);
  try {
    return read_object(config_readers(host, file.parent()), Entry(source, source.root()));
  } catch (const Stop& stop) {
    Finding placed = stop.finding();
    placed.message = fmt::format("{}, {}", file, placed.message);
    throw Stop(placed);
  }
}

Json to_json(const Config& config) {
  Json json = Json::object();
  add_requirements(json, config.requirements);
  for (const Requirements& kit : config.kits) add_requirements(json["kits"].emplace_back(Json::object()), kit);
  const ProjectOptions& options = config.options;
  for (const auto& [name, entry] : options.cache) {
    json["cache"][entry.type.empty() ? name : name + ":" + entry.type] = entry.value;
  }
  if (!options.environment.empty()) json["environment"] = options.environment;
  if (options.inherit) json["inherit"] = *options.inherit;
  if (options.build_folder) json["build_dir"] = *options.build_folder;
  return json;
}

}  // namespace kitprobe
