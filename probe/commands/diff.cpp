#include "presets/user_files.h"
#include "probe/commands/command.h"
#include "probe/proof/baseline.h"
#include "toolchains/base/format.h"
#include "toolchains/base/parallel.h"

namespace kitprobe {
namespace {

// Expands each directory to the reports in it, since cmd and PowerShell do not expand wildcards.
Paths files_named_by(const Host& host, const Paths& paths) {
  Paths files;
  for (const Path& path : paths) {
    const Paths inside = glob(host.files, host.path(path.text()), "*.json");
    for (const Path& file : inside) files.push_back(path / file.name());
    if (!inside.empty()) continue;
    if (is_directory(host.files, host.path(path.text())))
      throw Stop({Code::usage, fmt::format("{} holds no report.", path), "", "Save them there as NAME.json."});
    files.push_back(path);
  }
  if (files.size() >= 2) return files;
  throw Stop({Code::usage, "`diff` needs two reports or more.", fmt::format("it has {}", files.size()),
              "Name files that `--json` printed, or a directory of them."});
}

// Warns about errors in the largest group, since machines that match may all be broken.
Findings errors_shared_by(const MachineGroup& usual, const std::vector<SavedReport>& saved) {
  const SavedReport& one = *first_where(saved, [&](const SavedReport& each) { return each.name == usual.reports[0]; });
  return map_to(one.errors, [&](const SavedError& error) {
    return Finding{code_named(error.code).value_or(Code::requirement_unmet),
                   fmt::format("The usual {} an error: {}", usual.reports.size() == 1 ? "report has" : "reports have",
                               excerpt(error.message)),
                   "as in " + one.name, excerpt(error.fix), Severity::warning};
  });
}

// A name that leads nowhere is a mistake in the command. Any other file that gives no report is a result.
SavedReport read_report(const Host& host, const Path& name) {
  const Path file = host.path(name.text());
  std::optional<std::string> text;
  try {
    text = read_saved_file(host.files, file);
  } catch (const Stop& stop) {
    if (stop.finding().code != Code::file_invalid && stop.finding().code != Code::file_unreadable) throw;
    return {.name = name.text(), .defect = Defect{"unreadable", stop.finding().message}};
  }
  if (!text) throw Stop(missing_file(file, "its name"));
  SavedReport report = parse_saved_report(*text);
  report.name = name.text();
  return report;
}

Findings broken_files_among(const std::vector<SavedReport>& saved) {
  constexpr std::size_t most_named = 10;
  Strings sentences;
  Strings lines;
  for (const SavedReport& report : saved) {
    if (!report.defect) continue;
    const auto& [kind, detail] = *report.defect;
    sentences.push_back(fmt::format("{} is {}", report.name, kind));
    if (lines.size() < most_named) lines.push_back(sentences.back() + (detail.empty() ? "" : ": " + detail));
  }
  if (sentences.empty()) return {};
  const bool is_one = sentences.size() == 1;
  return {{Code::file_invalid,
           is_one ? sentences.front() + "."
                  : fmt::format("{} of {} files are not reports of machines.", sentences.size(), saved.size()),
           is_one ? std::string(after(lines.front(), sentences.front() + ": ").value_or("")) : join(lines, "\n"),
           "See that kitprobe ran to its end there, and save standard output alone, as in "
           "`kitprobe validate --json > FILE`."}};
}

void run_diff(const Context& context, const Arguments& arguments, Run& run) {
  const Host& host = context.host;
  const double tolerance = number_of(arguments, "--tolerance", default_tolerance, 100.0);
  const Paths files =
      files_named_by(host, map_to(arguments.all("REPORT"), [](const std::string& text) { return Path(text); }));
  std::vector<SavedReport> saved(files.size());
  in_parallel(files.size(), host.jobs, [&](std::size_t index) { saved[index] = read_report(host, files[index]); });

  const std::vector<MachineGroup>& groups =
      run.details.emplace<DiffDetails>(DiffDetails{compare(saved, tolerance)}).groups;
  run.add(broken_files_among(saved));
  run.add(errors_shared_by(groups.front(), saved));
  if (groups.size() == 1 || groups[1].is_broken) return;
  const auto whole =
      static_cast<std::size_t>(std::ranges::count_if(saved, [](const auto& one) { return !one.defect; }));
  const std::size_t odd = whole - groups.front().reports.size();
  run.add({{Code::reports_differ,
            whole == 2
                ? "The two reports differ."
                : fmt::format("{} of {} reports {} from the most common.", odd, whole, odd == 1 ? "differs" : "differ"),
            "", "Make the listed parts match; `kitprobe lock` on a good machine gives the requirements."}});
}

}  // namespace

CommandSpec diff_command() {
  return {.name = "diff",
          .use = Use::machine,
          .summary = "Compare saved reports, and show which machines differ",
          .examples = "kitprobe diff before.json after.json\nkitprobe diff reports/ --html fleet.html",
          .flags = {{"--tolerance", "PERCENT", "How much a GPU's speed may differ from the median (default: 10)"}},
          .run = run_diff,
          .operand = {.name = "REPORT", .help = "A saved --json report, or a directory of them", .repeats = true}};
}

}  // namespace kitprobe
