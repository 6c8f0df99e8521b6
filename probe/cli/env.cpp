#include "probe/cli/flags.h"
#include "probe/report/export_formats.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// The runner reads these files when the step ends. It puts each line of GITHUB_PATH in front of the one before.
void hand_to_github(const Host& host, Exports exports) {
  std::string folders;
  for (const Export& one : exports) {
    for (const std::string& folder : one.in_front) folders.insert(0, folder + "\n");
  }
  render(exports, ExportFormat::github);  // refuses before anything is written
  std::erase_if(exports, [](const Export& one) { return !one.in_front.empty(); });
  append_to_file(host.path(host.environment.get("GITHUB_ENV")), render(exports, ExportFormat::github));
  append_to_file(host.path(host.environment.get("GITHUB_PATH")), folders);
}

void run(const Context& context, const Arguments& arguments, Report& report) {
  const Host& host = context.host;
  const auto named = arguments.last("--format");
  const ExportFormat format = named ? parse_export_format(*named) : usual_export_format(host.environment);
  export_environment(context, invocation_of(host, arguments), report);
  if (!report.exports || (arguments.has("--json") && !named)) return;

  const bool has_files = !host.environment.get("GITHUB_ENV").empty() && !host.environment.get("GITHUB_PATH").empty();
  if (format == ExportFormat::github && has_files) {
    hand_to_github(host, *report.exports);
    context.progress("The job's later steps have the kit's environment; this step needs `kitprobe exec`");
    report.output = "";
  } else {
    report.output = render(*report.exports, format);
  }
}

}  // namespace

CommandSpec env_command() {
  return {.name = "env",
          .summary = "Print the kit's environment, for a shell or a CI system",
          .examples =
              "kit=$(kitprobe env --format sh) && eval \"$kit\"\nkitprobe env --format powershell | Invoke-Expression",
          .flags = with_requirement_flags(
              {{.name = "--format",
                .value = "NAME",
                .help = "The shell or CI system (default: the one that it runs in)",
                .choices = {"sh", "fish", "powershell", "cmd", "github", "gitlab", "azure", "json"}}}),
          .run = run,
          .only_looks = true};
}

}  // namespace kitprobe
