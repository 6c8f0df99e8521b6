#include "probe/daemon/queries.h"

#include "presets/emit.h"
#include "presets/json.h"
#include "presets/merge.h"
#include "probe/pipeline/kits.h"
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
  Json json{{"schema", 1}, {"kit", entry.name}, {"verdict", name_of(entry.verdict)}};
  if (entry.is_partial) json["partial"] = true;
  return json;
}

}  // namespace

Requirements parse_query(const Host& host, const QueryParameters& parameters) {
  using enum Requirement;
  constexpr std::array choosable{cuda, compiler, arch, standard, with, generator};
  const auto rows = requirement_table();
  Requirements asked;
  Strings seen;
  for (const auto& [name, value] : parameters) {
    if (value.find_first_of("/\\") != std::string::npos) refuse("A request cannot name a path.");
    if (has(seen, name)) refuse(fmt::format("\"{}\" is given twice.", name));
    seen.push_back(name);
    const RequirementRow* row = first_where(rows, [&key = name](const RequirementRow& one) { return one.key == key; });
    if (row == nullptr || !has(choosable, row->id)) refuse(fmt::format("\"{}\" is not a parameter.", name));
    const std::string text = row->id == Requirement::generator ? replace_all(value, "+", " ") : value;
    row->read(host, Path(), text, {Origin::Source::flag, "the query"}, asked);
    if (asked.compiler && !asked.compiler->path.empty()) refuse("A request cannot name a program.");
  }
  return asked;
}

Report report_for(const Host& host, const Snapshot& snapshot, const Requirements& asked) {
  Run run = snapshot.run;
  if (!asked.constrains_kit() || !run.evidence.inventory || run.config.kits.empty()) return snapshot.report;
  Requirements wanted = asked.over(run.config.wanted());
  if (wanted.wants_no_cuda()) wanted.gpu = GpuMode::off;
  const Pairing pairing{host, *run.evidence.inventory, wanted, snapshot.needs};
  const std::vector<Kit> kits = pairing.all_kits();
  std::vector<KitEvidence> listed = list_untried(host, kits);

  std::vector<KitEvidence>& proved = run.evidence.kits;
  std::erase_if(proved, [](const KitEvidence& kit) { return !kit.proof; });
  const auto is_proved_one = [&](const KitEvidence& kit) {
    return !proved.empty() && !kit.kit->is_rejected() && kit.fingerprint == proved.front().fingerprint;
  };
  if (std::erase_if(listed, is_proved_one) > 0) {
    append(proved, listed);
    return report_of("serve", run);
  }

  run.config.kits = {wanted};
  run.evidence = {run.evidence.inventory, pairing.why_no_kit(kits), listed};
  if (run.evidence.findings.empty()) {
    run.add({{Code::no_verdict, fmt::format("The daemon has not proved {}.", kits.front().name), "",
              "Run `kitprobe validate` with these requirements, or give them to the daemon."}});
  }
  run.add(run.evidence.inventory->problems());
  std::get<DaemonDetails>(run.details).is_ready = false;
  return report_of("serve", run);
}

std::string presets_json(const Host& host, const Snapshot& snapshot, const KitReport& entry, const Kit& kit) {
  const Path dir = host.path("/project");  // no preset names its project's directory
  const ProjectOptions& options = snapshot.run.config.options;
  const GeneratedPresets generated = emit(host.files, {.dir = dir, .options = {options.cache, options.environment}},
                                          kit, to_json(record_of(kit, {})), true);
  Json json = heading(entry);
  json["presets"] = Json::parse(merge_presets({.dir = dir}, generated.presets, false).value_or("{}"));
  for (const GeneratedFile& file : generated.files)
    json["files"][fmt::format("{}/{}", own_dir_name, file.name)] = file.text;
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
