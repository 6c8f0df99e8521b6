#include <cstdlib>

#include "probe/cli/command_line.h"
#include "probe/cli/delivery.h"
#include "probe/cli/progress_line.h"
#include "probe/report/formats.h"
#include "probe/system/hand_over.h"
#include "probe/system/real_host.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/host/caching_files.h"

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

void run_on_this_machine(const CommandLine& line, const Environment& environment, Run& run) {
  const Arguments& arguments = line.arguments;
  const RealFiles files;
  const RealProcesses processes;

  const Cache cache(files, environment, working_dir(), !arguments.has("--no-cache"));
  const CachingFiles cached_files(files);
  Host host{line.command.is_read_only ? static_cast<const Files&>(cached_files) : files,
            processes,
            cache,
            environment,
            working_dir(),
            processor_name()};
  host.own_program = own_program();
  host.registry = system_registry();
  host.deadline = Seconds(number_of(arguments, "--timeout", host.deadline.count(), 86400.0));
  host.jobs = number_of(arguments, "--jobs", core_count(), 1024U);

  ProgressLine progress(is_smart_terminal(stderr, environment));
  const auto show = [&](const std::string& step) {
    if (!arguments.has("--quiet")) progress.show(step);
  };
  line.command.run({host, cache, show}, arguments, run);
}

// As env and timeout have them, since every other status is the command's.
constexpr int exec_failed = 125;
constexpr int cannot_start = 126;
constexpr int not_found = 127;

// As a shell finds it: a file that may not be run counts only where there is no other.
std::optional<Path> program_named(const Files& files, const Path& named, const Paths& dirs) {
  if (named.text() != named.name()) return as_program(named);
  if (auto program = find_program(files, dirs, named.text())) return program;
  for (const Path& dir : dirs) {
    if (Path file = as_program(dir / named.text()); exists(files, file) && !is_directory(files, file)) return file;
  }
  return std::nullopt;
}

// Returns only where the command cannot be started.
int run_in_place(const Strings& words, Environment environment, Run& run) {
  for (const Export& one : std::get<OutputDetails>(run.details).exports.value_or(Exports()))
    environment.set(one.name, one.value);
  const RealFiles files;
  const Path named(words.front());
  const auto program = program_named(files, named, environment.paths("PATH"));
  std::string reason = "it is in no folder of PATH";
  try {
    if (program) hand_over({*program, Strings(words.begin() + 1, words.end()), environment});
  } catch (const std::system_error& error) {
    reason = error.code().message();
  }
  run.evidence.findings = {{Code::command_not_started, fmt::format("{} cannot be started.", named), reason,
                            named.is_windows() ? "Correct its name; a batch file needs `cmd /c` in front."
                                               : "Correct its name, or its permissions."}};

  return program && exists(files, *program) ? cannot_start : not_found;
}

// False where it could not all be written.
bool show(const Report& report, const TextStyle& style, bool as_data) {
  if (as_data) return print(stdout, as_json(report));
  // Standard output is then for a program to read, so nothing else may get there, least of all after a failure.
  const auto output = report.output();
  const auto* setup = report.as<SetupDetails>();
  const bool has_result =
      report.inventory || report.as<DaemonDetails>() || report.as<DiffDetails>() || (setup && !setup->files.empty());
  const bool is_message = output || report.as<OutputDetails>() || style.quiet || !has_result;
  const bool is_told = print(is_message ? stderr : stdout, as_text(report, style));
  return output && report.exit == Exit::ok ? print(stdout, *output) : is_told || is_message;
}

int execute(const Strings& words, Run& run, Report& report) {
  for (const Backend* backend : backends()) {
    if (words == Strings{std::string(driver_query_command), backend->name})
      return print(stdout, backend->query_driver(open_shared_library, RealFiles(), own_environment())) ? 0 : 1;
  }
  handle_interrupts();

  const Environment environment = own_environment();
  const bool as_data = has(Strings(words.begin(), std::ranges::find(words, "--")), "--json");
  TextStyle style;
  CommandLine line;
  run_catching_errors(run, [&] {
    line = parse_command_line(words);
    if (line.help) return;
    run.details = line.command.details;
    style = style_of(line.arguments, environment);
    run_on_this_machine(line, environment, run);
  });
  if (line.help) return print(stdout, *line.help) ? 0 : static_cast<int>(Exit::usage);

  auto uninterrupted = defer_interrupts();  // a run whose tools were just killed must not report that as its result
  const std::string& name = line.command.name;
  report = report_of(name, run);
  if (!run_catching_errors(run, [&] { write_report_files(line.arguments, report); })) report = report_of(name, run);
  if (!run_catching_errors(run, [&] { tell_ci_system(environment, report); })) report = report_of(name, run);
  const bool runs_command = name.empty() ? is_exec(words) : line.command.runs_command;
  if (!runs_command) return static_cast<int>(show(report, style, as_data) ? report.exit : Exit::usage);

  int status = exec_failed;
  if (report.exit == Exit::ok) {
    show(report, style, false);
    uninterrupted.unlock();
    status = run_in_place(line.command_to_run, environment, run);
  }
  show(report_of(name, run), style, as_data);
  return status;
}

}  // namespace
}  // namespace kitprobe

int main(int argc, char** argv) {
  kitprobe::Run run;
  kitprobe::Report report;
  // Unlike a return, this spends no time on freeing these two, which may hold thousands of kits.
  std::exit(kitprobe::execute(kitprobe::own_arguments(argc, argv), run, report));
}
