#include <cstdlib>
#include <functional>
#include <mutex>
#include <string>

#include "probe/cli/command_line.h"
#include "probe/cli/command_log.h"
#include "probe/cli/interactive.h"
#include "probe/cli/report_files.h"
#include "probe/commands/command.h"
#include "probe/pipeline/explanation.h"
#include "probe/report/formats.h"
#include "probe/report/lines.h"
#include "probe/system/limits.h"
#include "probe/system/observed_command.h"
#include "probe/system/real_host.h"
#include "probe/system/this_process.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/stopwatch.h"
#include "toolchains/host/caching_files.h"
#include "toolchains/host/home.h"
#include "toolchains/platforms/macos.h"

namespace kitprobe {
namespace {

// Shows the current step. A terminal gets one line that is overwritten and finally erased; a log gets a line per step.
// Steps with the same text before a colon are updates of one step, of which a log gets one in ten seconds. A text
// that ends in a line break is no step, and stays on the screen.
class ProgressLine {
 public:
  explicit ProgressLine(bool is_terminal) : is_terminal_(is_terminal) {}
  ~ProgressLine() {
    if (is_terminal_ && is_shown_) print(stderr, clear_line);
  }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(const std::string& step) {
    const std::scoped_lock lock(mutex_);
    if (step.ends_with('\n')) {
      print(stderr, (is_terminal_ ? clear_line : "") + without_ci_commands(printable(before(step, "\n"))) + "\n");
      return;
    }
    const std::string_view topic = before(step, ": ");
    if (!is_terminal_ && topic != step && topic == topic_ && since_shown_.seconds() < 10) return;
    topic_ = topic;
    since_shown_ = {};
    is_shown_ = true;
    print(stderr, is_terminal_ ? clear_line + printable(step) + "…" : without_ci_commands(printable(step)) + "\n");
  }

 private:
  static constexpr const char* clear_line = "\r\x1b[K";

  bool is_terminal_;
  bool is_shown_ = false;
  std::string topic_;
  Stopwatch since_shown_;
  std::mutex mutex_;
};

bool is_smart_terminal(std::FILE* stream, const Environment& environment) {
  return is_terminal(stream) && environment.get("TERM") != "dumb";
}

TextStyle style_of(const Arguments& arguments, const Environment& environment, std::FILE* stream) {
  const std::string when = lowercase(arguments.last("--color").value_or("auto"));
  if (!has(std::array{"auto", "always", "never"}, when)) {
    throw Stop({Code::usage, fmt::format("`--color` cannot be \"{}\".", when), "", "Write auto, always or never."});
  }
  const bool wants_color = is_smart_terminal(stream, environment) && environment.get("NO_COLOR").empty();
  return {when == "always" || (when == "auto" && wants_color), arguments.has("--verbose"), arguments.has("--quiet")};
}

// A Dockerfile's ENV and a CI system's variables leave a ~ as it is.
Environment with_homes_expanded(const Files& files, Environment environment) {
  const auto expanded = [&](std::string_view path) { return with_home_expanded(files, environment, path); };
  for (const char* name : {"KITPROBE_CACHE_DIR", "KITPROBE_INSTALL_DIR", "KITPROBE_SOCKET", "KITPROBE_SEARCH_PATH"}) {
    const std::string_view separator = environment.list_separator();
    if (const std::string value = environment.get(name); contains(value, "~"))
      environment.set(name, join(map_to(split(value, separator), expanded), separator));
  }
  return environment;
}

void run_on_this_machine(const CommandLine& line, const Environment& inherited,
                         const std::function<void(const Context&)>& work) {
  const Arguments& arguments = line.arguments;
  const RealFiles files;
  const RealProcesses processes;
  const Environment environment = with_homes_expanded(files, inherited);

  const Cache cache(files, environment, working_dir(), !arguments.has("--no-cache"));
  const CachingFiles cached_files(files);
  const Files& host_files = line.command.is_read_only ? static_cast<const Files&>(cached_files) : files;
  Host host{host_files, processes, cache, environment, working_dir(), processor_name()};
  host.own_program = own_program();
  host.registry = system_registry();
  host.deadline = Seconds(number_of(arguments, "--timeout", host.deadline.count(), 86400.0));
  host.jobs = number_of(arguments, "--jobs", core_count(), 1024U);

  ProgressLine progress(is_smart_terminal(stderr, environment));
  const auto show = [&](const std::string& step) {
    if (!arguments.has("--quiet")) progress.show(step);
  };
  const ShimGuard guard(host);
  work({host.with(guard), cache, show});
}

// Prints annotations for GitHub Actions or Azure, and writes GitHub's step summary and outputs. The annotations go to
// standard error, which both systems read, since standard output may be redirected to a file.
void report_to_ci(const Environment& environment, const Report& report) {
  if (lowercase(environment.get("TF_BUILD")) == "true") print(stderr, as_azure_issues(report));
  if (environment.get("GITHUB_ACTIONS") != "true") return;
  print(stderr, as_github_annotations(report));
  if (report.exit == Exit::ok && (report.as<OutputDetails>() || report.as<PageDetails>())) return;
  const auto append_to = [&](const char* variable, const std::string& text) {
    if (const std::string file = environment.get(variable); !file.empty()) append_to_file(working_dir() / file, text);
  };
  try {
    append_to("GITHUB_STEP_SUMMARY", as_markdown(report));
  } catch (const Stop& stop) {  // no later step depends on the summary, so this is only a warning
    print(stderr, as_github_annotations({.findings = {stop.finding().as(Severity::warning)}}));
  }
  if (const std::string outputs = as_github_outputs(report); !outputs.empty()) append_to("GITHUB_OUTPUT", outputs);
}

// Prints the report. Returns false if it could not all be written.
bool show(const Report& report, const TextStyle& style, bool wants_json) {
  if (wants_json) return print(stdout, as_json(report));
  // If a program reads standard output, messages must go to standard error, above all after a failure.
  const auto output = report.output();
  const auto* setup = report.as<SetupDetails>();
  const bool has_result = report.inventory || report.as<DaemonDetails>() || report.as<DiffDetails>() ||
                          (setup && !setup->files.empty()) || (report.as<InstallDetails>() && report.exit == Exit::ok);
  const bool is_message = output || report.as<OutputDetails>() || style.quiet || !has_result;
  const bool is_printed = print(is_message ? stderr : stdout, as_text(report, style));
  return output && report.exit == Exit::ok ? print(stdout, *output) : is_printed || is_message;
}

Report report_with_limits(const std::string& command, const Run& run) {
  Report report = report_of(command, run);
  // A daemon's findings are about another process.
  if (report.exit != Exit::ok && !report.as<DaemonDetails>()) add_suspected_limits(report.findings);
  return report;
}

// The exit statuses of exec, as env(1) and timeout(1) use them. Any other status is the command's own.
constexpr int exec_failed = 125;
constexpr int cannot_start = 126;
constexpr int not_found = 127;

// Searches like a shell: a file that is not executable is returned only if there is no executable one.
std::optional<Path> program_named(const Files& files, const Path& named, const Paths& dirs) {
  if (named.text() != named.name()) return as_program(named);
  if (auto program = find_program(files, dirs, named.text())) return program;
  for (const Path& dir : dirs) {
    if (Path file = as_program(dir / named.text()); exists(files, file) && !is_directory(files, file)) return file;
  }
  return std::nullopt;
}

// Prints the causes that the log shows, if any. `environment` is the one that the command had.
void explain_failure(const CommandLine& line, const Environment& environment, const SearchOptions& search,
                     const LogSummary& log) {
  if (!log.causes.blames_toolchain()) return;
  Run scan;
  Report report{.command = line.command.name, .exit = Exit::broken};
  run_on_this_machine(line, environment, [&](const Context& context) {
    report.findings = explanation_of(context.host, search, log, false, scan);
  });
  const TextStyle style{.color = style_of(line.arguments, environment, stderr).color};
  print(stderr, "\n" + as_text(report, style));  // the command may have left its last line unfinished
  report_to_ci(environment, report);
}

// Ends as the command does. Returns only if the command was not started.
void run_and_explain(const CommandLine& line, const Command& command, const SearchOptions& search) {
  CommandLog log;
  const auto ending = run_observed(command, std::bind_front(&CommandLog::feed, &log));
  if (!ending) return;
  if (ending->has_failed() && !ending->was_interrupted) {
    // Neither an interrupt nor an error while explaining may change the exit status.
    const OnInterrupt keep_status([&] { end_like(*ending); });
    Run ignored;
    run_catching_errors(ignored, [&] {
      handle_interrupts();
      explain_failure(line, command.environment, search, log.finish());
    });
  }
  end_like(*ending);
}

// Returns only where the command cannot be started.
int run_command(const CommandLine& line, Environment environment, const Exports& exports, Run& run) {
  const Strings& words = line.command_to_run;
  for (const Export& one : exports) environment.set(one.name, one.value);
  const RealFiles files;
  const Path named(words.front());
  const auto program = program_named(files, named, environment.paths("PATH"));
  std::string reason = "it is in no directory of PATH";
  try {
    if (program) {
      const Command command{*program, Strings(words.begin() + 1, words.end()), environment};
      const bool is_session = (is_terminal(stdout) || is_terminal(stderr)) && is_interactive(words);
      if (!line.arguments.has("--no-explain") && !is_session)
        run_and_explain(line, command, run.config.search_options());
      hand_over(command);
    }
  } catch (const std::system_error& error) {
    reason = why_not_started(program.value_or(named), error.code());
  }
  run.evidence.findings = {{Code::command_not_started, fmt::format("{} cannot be started.", named), reason,
                            named.is_windows() ? "Correct its name; a batch file needs `cmd /c` in front."
                                               : "Correct its name, or its permissions."}};

  return program && exists(files, *program) ? cannot_start : not_found;
}

// Does the work of a child process that loads a driver, if the words ask for that, and returns its exit status.
std::optional<int> run_as_driver_child(const Strings& words) {
  for (const Backend* backend : backends()) {
    if (words == Strings{std::string(driver_query_command), backend->compiler_name})
      return print(stdout, backend->vendor->query_driver(open_shared_library, RealFiles(), own_environment())) ? 0 : 1;
    if (words == Strings{std::string(sensor_query_command), backend->compiler_name})
      return print(stdout, backend->vendor->query_sensors(open_shared_library, own_environment())) ? 0 : 1;
    if (words == Strings{std::string(event_watch_command), backend->compiler_name}) {
      backend->vendor->print_events(open_shared_library, own_environment(), std::bind_front(print, stdout));
      return 0;
    }
  }
  return std::nullopt;
}

int execute(const Strings& words, Run& run, Report& report) {
  if (const auto status = run_as_driver_child(words)) return *status;
#ifdef _WIN32
  if (words == Strings{std::string(relay_command)}) {
    relay_input_to_output();
    return 0;
  }
#endif

  const Environment environment = own_environment();
  const bool wants_json = has(Strings(words.begin(), std::ranges::find(words, "--")), "--json");
  TextStyle style;
  CommandLine line;
  const auto parse_and_run = [&] {
    handle_interrupts();
    CommandLine parsed = parse_command_line(words);
    parsed.arguments.expand_homes(RealFiles(), environment);
    line = std::move(parsed);
    if (line.help) return;
    run.details = line.command.details;
    style = style_of(line.arguments, environment, stdout);
    require_usable_stack();
    require_room_for_report_files(RealFiles(), line.arguments);
    run_on_this_machine(line, environment,
                        [&](const Context& context) { line.command.run(context, line.arguments, run); });
  };
  run_catching_errors(run, [&] { naming_limits(parse_and_run); });
  if (line.help) return print(stdout, *line.help) ? 0 : static_cast<int>(Exit::usage);

  auto uninterrupted = defer_interrupts();  // a run whose tools were just killed must not report that as its result
  const std::string& name = line.command.name;
  const auto make_report = [&] { report = report_with_limits(name, run); };
  make_report();
  if (!run_catching_errors(run, [&] { write_report_files(RealFiles(), line.arguments, report); })) make_report();
  if (!run_catching_errors(run, [&] { report_to_ci(environment, report); })) make_report();
  const bool runs_command = name.empty() ? is_exec(words) : line.command.runs_command;
  if (!runs_command) return static_cast<int>(show(report, style, wants_json) ? report.exit : Exit::usage);

  int status = exec_failed;
  if (const auto* output = report.as<OutputDetails>(); output && output->exports && report.exit == Exit::ok) {
    show(report, style, false);
    uninterrupted.unlock();
    status = run_command(line, environment, *output->exports, run);
  }
  show(report_of(name, run), style, wants_json);
  return status;
}

}  // namespace
}  // namespace kitprobe

int main(int argc, char** argv) {
  kitprobe::Run run;
  kitprobe::Report report;
  const int status = kitprobe::execute(kitprobe::own_arguments(argc, argv), run, report);
  kitprobe::yield_to_interrupt();
  // std::exit, unlike a return, skips destroying the run and the report, which is slow with thousands of kits.
  std::exit(status);
}
