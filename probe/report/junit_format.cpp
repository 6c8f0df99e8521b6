
#include "probe/report/formats.h"
#include "probe/report/lines.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

struct Case {
  std::string name;
  std::string_view outcome;  // the JUnit element for a case that did not pass, or empty
  std::string message;
  std::string detail;
  double seconds = 0;
};

Case case_of(const Check& check) {
  constexpr std::array<std::string_view, 5> outcomes{"", "failure", "skipped", "error", "error"};  // by Status
  return {check.label(), outcomes.at(static_cast<std::size_t>(check.status)), check.message, check.message,
          check.seconds};
}

// The command's own result. A run that fails before any check must not leave a file with no failure in it.
std::vector<Case> cases_of_command(const Report& report) {
  std::vector<Case> cases;
  for (const Finding& finding : report.findings) {
    if (!finding.is_error() && finding.code != Code::requirement_not_checked) continue;
    cases.push_back({std::string(name_of(finding.code)), finding.is_error() ? "failure" : "skipped", finding.message,
                     fmt::format("{}\n{}\nFix: {}", finding.message, finding.evidence, finding.fix)});
  }
  if (first_error(report.findings) == nullptr) cases.push_back({.name = "result"});
  return cases;
}

std::string suite_of(const std::string& name, const std::vector<Case>& cases) {
  std::string body;
  std::map<std::string, int> uses;  // GitLab ignores a case whose name it has seen
  for (const Case& one : cases) {
    const int use = ++uses[one.name];
    body += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}">)", markup_escaped(name),
                        markup_escaped(use == 1 ? one.name : fmt::format("{} ({})", one.name, use)), one.seconds);
    if (!one.outcome.empty())
      body += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", one.outcome, markup_escaped(one.message),
                          markup_escaped(one.detail));
    body += "</testcase>\n";
  }
  const auto count = [&](std::string_view outcome) { return std::ranges::count(cases, outcome, &Case::outcome); };
  return fmt::format(
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}  </testsuite>\n",
      markup_escaped(name), cases.size(), count("failure"), count("error"), count("skipped"), body);
}

}  // namespace

std::string as_junit(const Report& report) {
  std::string suites = suite_of("kitprobe " + report.command, cases_of_command(report));
  for (const KitReport& entry : report.kits) {
    if (!entry.checks.empty()) suites += suite_of(entry.name, map_to(entry.checks, case_of));
  }
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n" + suites + "</testsuites>\n";
}

}  // namespace kitprobe
