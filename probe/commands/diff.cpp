#include "presets/user_files.h"
#include "probe/commands/commands.h"
#include "probe/images/comparison.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"

namespace kitprobe {
namespace {

// A folder stands for its reports, since cmd and PowerShell expand no wildcard.
Paths files_named_by(const Host& host, const Paths& paths) {
  Paths files;
  for (const Path& path : paths) {
    const Paths inside = glob(host.files, host.path(path.text()), "*.json");
    for (const Path& file : inside) files.push_back(path / file.name());
    if (!inside.empty()) continue;
    if (is_folder(host.files, host.path(path.text())))
      throw Stop({Code::usage, fmt::format("{} holds no report.", path), "", "Save them there as NAME.json."});
    files.push_back(path);
  }
  if (files.size() >= 2) return files;
  throw Stop({Code::usage, "`diff` needs two reports or more.", fmt::format("it has {}", files.size()),
              "Name files that `--json` printed, or a folder of them."});
}

// Machines that are alike may all be broken.
Findings errors_shared_by(const MachineGroup& usual, const std::vector<SavedReport>& saved) {
  const SavedReport& one = *first_where(saved, [&](const SavedReport& each) { return each.name == usual.reports[0]; });
  return map_to(one.errors, [&](const SavedError& error) {
    return Finding{code_named(error.code).value_or(Code::requirement_unmet),
                   fmt::format("The usual {} an error: {}", usual.reports.size() == 1 ? "report has" : "reports have",
                               excerpt(error.message)),
                   "as in " + one.name, excerpt(error.fix), Severity::warning};
  });
}

}  // namespace

void diff(const Context& context, const Paths& reports, double tolerance, Report& report) {
  const Host& host = context.host;
  const Paths files = files_named_by(host, reports);
  std::vector<SavedReport> saved(files.size());
  in_parallel(files.size(), host.jobs, [&](std::size_t index) {
    const Path file = host.path(files[index].text());
    const auto text = read_saved_file(host.files, file);
    if (!text) throw Stop({Code::file_unreadable, fmt::format("{} does not exist.", file), "", "Correct its name."});
    saved[index] = parse_saved_report(*text, file);
    saved[index].name = files[index].text();
  });

  report.groups = compare(saved, tolerance);
  conclude(report, errors_shared_by(report.groups.front(), saved));
  if (report.groups.size() == 1) return;
  const std::size_t odd = files.size() - report.groups.front().reports.size();
  conclude(
      report,
      {{Code::reports_differ,
        files.size() == 2 ? "The two reports differ."
                          : fmt::format("{} of {} reports {} from the commonest.", odd, files.size(),
                                        odd == 1 ? "differs" : "differ"),
        "", "Bring the parts that are named into line; `kitprobe lock` on a good machine gives the requirements."}});
}

}  // namespace kitprobe
