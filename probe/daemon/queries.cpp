#include "probe/daemon/queries.h"

#include "presets/emit.h"
#include "presets/json.h"
#include "presets/merge.h"
#include "probe/commands/commands.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/settings.h"

namespace kitprobe {
namespace {

[[noreturn]] void refuse(const std::string& message) {
  throw Stop(
      {Code::usage, message, "", "Choose with cuda, compiler, arch, std, with and generator, by name or version."});
}

Json heading(const KitReport& entry) {
  return {{"schema", 1}, {"kit", entry.name}, {"verdict", name_of(entry.verdict)}};
}

}  // namespace

Requirements parse_query(const Host& host, const QueryParameters& parameters) {
  Requirements asked;
  Strings seen;
  for (const auto& [name, value] : parameters) {
    if (value.find_first_of("/\\") != std::string::npos) refuse("A request cannot name a path.");
    if (has(seen, name)) refuse(fmt::format("\"{}\" is given twice.", name));
    seen.push_back(name);
    if (name == "cuda") {
      asked.cuda = parse_cuda_pin(Path(), value);
    } else if (name == "compiler") {
      asked.compiler = parse_compiler_pin(host, Path(), value);
      if (!asked.compiler->path.empty()) refuse("A request cannot name a program.");
    } else if (name == "arch") {
      asked.architectures = parse_architectures(value);
    } else if (name == "std") {
      asked.standard = parse_standard(value);
    } else if (name == "with") {
      asked.libraries = parse_library_needs(value);
    } else if (name == "generator") {
      asked.generator = parse_generator_name(replace_all(value, "+", " "));
    } else {
      refuse(fmt::format("\"{}\" is not a parameter.", name));
    }
  }
  return asked;
}

Report report_for(const Host& host, const Snapshot& snapshot, const Requirements& asked) {
  const Report& own = snapshot.report;
  if (!asked.choose_a_kit() || !own.inventory || !own.kits) return own;
  Requirements wanted = asked.over(snapshot.config.requirements);
  if (wanted.wants_no_cuda()) wanted.gpu = GpuMode::off;
  const Pairing pairing{host, *own.inventory, wanted, snapshot.needs};
  const std::vector<Kit> kits = pairing.all_kits();
  std::vector<KitReport> entries = map_to(kits, [&](const Kit& kit) { return untried(host, kit); });

  const KitReport* tried = first_where(*own.kits, [](const KitReport& entry) { return !entry.checks.empty(); });
  const auto is_tried = [&](const KitReport& entry) {
    return tried != nullptr && entry.verdict != Verdict::rejected && entry.fingerprint == tried->fingerprint;
  };
  std::ranges::stable_partition(entries, is_tried);
  Report report = own;
  if (!entries.empty() && is_tried(entries.front())) {
    entries.front() = *tried;
  } else {
    Findings findings = lack_of_kits(pairing, kits);
    if (findings.empty()) {
      findings.push_back({Code::no_verdict, fmt::format("The daemon has not proved {}.", entries.front().name), "",
                          "Run `kitprobe validate` with these requirements, or give them to the daemon."});
    }
    report.findings = own.inventory->problems();
    conclude(report, findings);
    if (report.daemon) report.daemon->is_ready = false;
  }
  report.kits = entries;
  return report;
}

std::string presets_json(const Host& host, const Snapshot& snapshot, const KitReport& entry, const Kit& kit) {
  const Path folder = host.path("/project");  // no preset names its project's folder
  const ProjectOptions& options = snapshot.config.options;
  const Emission emission =
      emit(host.files, {.folder = folder, .options = {options.cache, options.environment}}, kit, true);
  Json json = heading(entry);
  json["presets"] = Json::parse(merge_presets({.folder = folder}, emission.presets, false).value_or("{}"));
  for (const GeneratedFile& file : emission.files)
    json["files"][fmt::format("{}/{}", own_folder_name, file.name)] = file.text;
  return indented_text(json) + "\n";
}

std::string environment_json(const KitReport& entry, const Kit& kit) {
  constexpr std::array keys{"environment", "prepend", "append"};  // by Setting::Mode
  Json json = heading(entry);
  for (const char* key : keys) json[key] = Json::object();
  for (const Setting& setting : kit_environment(kit))
    json[keys.at(static_cast<std::size_t>(setting.mode))][setting.name] = setting.value;
  return indented_text(json) + "\n";
}

}  // namespace kitprobe
