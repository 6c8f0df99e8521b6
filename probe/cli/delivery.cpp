#include "probe/cli/delivery.h"

#include "probe/report/formats.h"
#include "probe/system/this_process.h"

namespace kitprobe {
namespace {

void write_if_asked(const Arguments& arguments, const std::string& flag, std::string (*format)(const Report&),
                    const Report& report) {
  const auto name = arguments.last(flag);
  if (!name) return;
  const Path file = (working_dir() / *name).normal();
  make_directories(file.parent());
  overwrite_file(file, format(report));
}

}  // namespace

void write_report_files(const Arguments& arguments, const Report& report) {
  write_if_asked(arguments, "--junit", as_junit, report);
  write_if_asked(arguments, "--html", as_html, report);
}

// Both systems read standard error too, and standard output may be going into a file.
void tell_ci_system(const Environment& environment, const Report& report) {
  if (lowercase(environment.get("TF_BUILD")) == "true") print(stderr, as_azure_issues(report));
  if (environment.get("GITHUB_ACTIONS") != "true") return;
  print(stderr, as_github_annotations(report));
  if (report.exit == Exit::ok && (report.as<OutputDetails>() || report.as<PageDetails>())) return;
  const auto append_to = [&](const char* variable, const std::string& text) {
    if (const std::string file = environment.get(variable); !file.empty()) append_to_file(working_dir() / file, text);
  };
  try {
    append_to("GITHUB_STEP_SUMMARY", as_markdown(report));
  } catch (const Stop& stop) {  // no step rests on the summary
    print(stderr, as_github_annotations({.findings = {stop.finding().as(Severity::warning)}}));
  }
  if (const std::string outputs = as_github_outputs(report); !outputs.empty()) append_to("GITHUB_OUTPUT", outputs);
}

}  // namespace kitprobe
