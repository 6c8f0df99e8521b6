// env and exec, which hand a kit's environment to a shell or to one command. They compile nothing.
#include "probe/commands/command.h"
#include "probe/pipeline/kits.h"
#include "probe/project/direct_build.h"
#include "probe/project/recorded_kit.h"
#include "probe/report/export_formats.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

void note_written_preset(const Host& host, const Project& project, const Kit& kit, KitEvidence& evidence) {
  const Preset& preset = *project.catalog.find(PresetKind::configure, alias_name);
  require_current_options(project, preset);
  evidence.preset = preset.name();
  evidence.build_dir = proof_target_for_written(host, project, preset, kit).build_spec.preset.build_dir;
}

// The kit that setup wrote, unless the flags ask for a different one.
std::optional<Kit> written_kit(const Config& config, const Pairing& pairing) {
  if (!config.record) return std::nullopt;
  const SetupRecord& record = *config.record;
  const auto wanted = recorded_kit(pairing, record, true);
  const bool is_still_wanted = wanted && !wanted->is_rejected() && id_of(*wanted) == record.id;
  if (config.overrides_record) return is_still_wanted ? wanted : std::nullopt;
  Kit written = unchanged_kit(pairing, record);
  if (is_still_wanted || written.is_rejected() || !config.file_has_changed) return written;
  const Finding* objection = wanted ? first_error(wanted->findings) : nullptr;
  throw Stop({Code::presets_outdated, fmt::format("kitprobe.json no longer asks for the kit {}.", record.kit),
              record.versions + (objection ? "\n" + objection->evidence : ""), "Run `kitprobe setup`."});
}

// Leaves the kit's environment in the run's details, unless the run has failed. main then runs the command.
void run_exec(const Context& context, const Arguments& arguments, Run& run) {
  const Host& host = context.host;
  Invocation invocation = invocation_of(host, arguments, Goal::kit);
  if (!arguments.has("DIR")) invocation.dir = enclosing_project(host);
  Project project = open_project(host, invocation);
  if (invocation.config_file) project.config.file_has_changed = true;  // setup may not have seen that file
  run.config = project.config;
  // Flags may describe the written kit without saying where its tools are.
  const Inventory& inventory = take_inventory(host, project.search_options(host.files, true), run, false);
  const auto written = written_kit(project.config, project.pairing(host, inventory));
  if (!written) {
    project.plan_presets(host);
    project.read_needs(host, inventory);
  }
  run.config.needs = project.config.needs;

  const Pairing pairing = project.pairing(host, inventory);
  const std::vector<Kit> kits = written ? std::vector{*written} : pairing.all_kits();
  run.add(why_no_kit(pairing, kits));
  run.add(why_further_requests_are_unmet(host, project, inventory));
  if (run.has_failed()) return;

  const Kit& kit = kits.front();
  KitEvidence evidence = untried(host, kit);
  if (written) note_written_preset(host, project, kit, evidence);
  const DirectBuild build = direct_build_of(host, context.cache, project, kit, written.has_value());
  run.details = OutputDetails{.exports = build.exports};
  run.add(build.findings);
  run.evidence.kits = {evidence};
  if (written) return;
  const char* remedy = backend_of(kit).language.empty() ? "" : "; `kitprobe setup` tests a kit and saves it";
  run.add({{Code::kit_untested, fmt::format("This run uses {} untested{}.", kit.name, remedy), versions_of(kit), ""}});
  run.add(cpu_only_warning(pairing));
}

// The runner reads these files when the step ends. It prepends each line of GITHUB_PATH, so the order is reversed.
void hand_to_github(const Host& host, Exports exports) {
  std::string dirs;
  for (const Export& one : exports) {
    for (const std::string& dir : one.in_front) dirs.insert(0, dir + "\n");
  }
  render(exports, ExportFormat::github);  // rejects unsupported values before anything is written
  std::erase_if(exports, [](const Export& one) { return !one.in_front.empty(); });
  append_to_file(host.path(host.environment.get("GITHUB_ENV")), render(exports, ExportFormat::github));
  append_to_file(host.path(host.environment.get("GITHUB_PATH")), dirs);
}

void run_env(const Context& context, const Arguments& arguments, Run& run) {
  const Host& host = context.host;
  const auto named = arguments.last("--format");
  const ExportFormat format = named ? parse_export_format(*named) : usual_export_format(host.environment);
  run_exec(context, arguments, run);
  auto& [output, exports] = std::get<OutputDetails>(run.details);
  if (!exports || (arguments.has("--json") && !named)) return;

  const bool has_files = !host.environment.get("GITHUB_ENV").empty() && !host.environment.get("GITHUB_PATH").empty();
  if (format == ExportFormat::github && has_files) {
    hand_to_github(host, *exports);
    context.progress("The job's later steps have the kit's environment; this step needs `kitprobe exec`");
    output = "";
  } else {
    output = render(*exports, format);
  }
}

Flag project_operand() {
  return {.name = "DIR", .help = "The project's directory (default: the nearest that was set up, from here upward)"};
}

}  // namespace

CommandSpec env_command() {
  return {.name = "env",
          .use = Use::build,
          .summary = "Print the kit's environment variables, for a shell or a CI system",
          .examples =
              "kit=$(kitprobe env --format sh) && eval \"$kit\"\nkitprobe env --format powershell | Invoke-Expression",
          .flags = with_requirement_flags(
              {{.name = "--format",
                .value = "NAME",
                .help = "sh, fish, powershell, cmd, github, gitlab, azure or json (default: detected)",
                .choices = {"sh", "fish", "powershell", "cmd", "github", "gitlab", "azure", "json"}}}),
          .run = run_env,
          .details = OutputDetails(),
          .operand = project_operand(),
          .is_read_only = true};
}

CommandSpec exec_command() {
  return {.name = "exec",
          .use = Use::build,
          .summary = "Run a command with the kit's environment, and explain a failure",
          .examples = "kitprobe exec -- make\nkitprobe exec --cuda 12.4 --compiler gcc@8 -- cmake -B build",
          .flags =
              with_requirement_flags({{"--no-explain", "", "Don't read the command's output, or explain its failure"}}),
          .run = run_exec,
          .details = OutputDetails(),
          .operand = project_operand(),
          .is_read_only = true,
          .runs_command = true};
}

}  // namespace kitprobe
