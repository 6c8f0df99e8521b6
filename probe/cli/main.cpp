#include "probe/cli/command_line.h"
#include "probe/cli/progress_line.h"
#include "probe/report/formats.h"
#include "probe/system/real_host.h"
#include "toolchains/host/format.h"
#include "toolchains/host/lists.h"

namespace kitprobe {
namespace {

bool is_smart_terminal(std::FILE* stream, const Environment& environment) {
  return is_terminal(stream) && environment.get("TERM") != "dumb";
}

TextStyle style_of(const Arguments& arguments, const Environment& environment) {
  const std::string when = lowercase(arguments.last("--color").value_or("auto"));
  if (!has(std::array{"auto", "always", "never"}, when)) {
    throw Stop({Code::usage, fmt::format("`--color` cannot be \"{}\".", when), "", "Write auto, always or never."});
  }
  const bool suits = is_smart_terminal(stdout, environment) && environment.get("NO_COLOR").empty();
  return {when == "always" || (when == "auto" && suits), arguments.has("--verbose"), arguments.has("--quiet")};
}

void run_on_this_machine(const CommandLine& line, const Environment& environment, Report& report) {
  const Arguments& arguments = line.arguments;
  const RealFiles files;
  const RealProcesses processes;
  const ChildDriver driver(processes);
  const Cache cache(files, environment, working_folder(), !arguments.has("--no-cache"));
  Host host{files, processes, driver, cache, environment, working_folder(), processor_name()};
  host.registry = system_registry();
  host.deadline = Seconds(number_of(arguments, "--timeout", host.deadline.count(), 86400.0));
  host.jobs = number_of(arguments, "--jobs", core_count(), 1024U);

  ProgressLine progress(is_smart_terminal(stderr, environment));
  const auto show = [&](const std::string& step) {
    if (!arguments.has("--quiet")) progress.show(step);
  };
  line.command.run({host, cache, show}, arguments, report);
}

Exit run(const Strings& words) {
  if (words.size() == 1 && words[0] == driver_query_command)
    return print(stdout, answer_driver_query()) ? Exit::ok : Exit::usage;
  handle_interrupts();
  Report report;
  TextStyle style;
  std::optional<std::string> help;
  run_reporting_faults(report, [&] {
    const CommandLine line = parse_command_line(words);
    help = line.help;
    if (help) return;
    const Environment environment = own_environment();
    report.command = line.command.name;
    style = style_of(line.arguments, environment);
    run_on_this_machine(line, environment, report);
  });
  if (help) return print(stdout, *help) ? Exit::ok : Exit::usage;

  const auto uninterrupted =
      defer_interrupts();  // a run whose tools were just killed must not report that as its result
  if (has(words, "--json")) return print(stdout, as_json(report)) ? report.exit : Exit::usage;
  const bool is_only_a_message = (!report.inventory && !report.daemon && report.files.empty()) || style.quiet;
  return print(is_only_a_message ? stderr : stdout, as_text(report, style)) ? report.exit : Exit::usage;
}

}  // namespace
}  // namespace kitprobe

int main(int argc, char** argv) {
  return static_cast<int>(kitprobe::run(kitprobe::own_arguments(argc, argv)));
}
