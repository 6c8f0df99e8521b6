#include "probe/report/formats.h"
#include "probe/report/lines.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr std::size_t longest_summary = 900'000;  // GitHub drops one of more than 1 MiB

std::string literal(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (contains("\\`*_[]<>|&~$!#@:", {&letter, 1})) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string markdown_table(const Strings& heads, const std::vector<Strings>& rows) {
  if (rows.empty()) return "";
  const auto cell = [](const std::string& text) { return join(map_to(lines_of(text), literal), "<br>"); };
  const auto row = [&](const Strings& cells) { return "| " + join(map_to(cells, cell), " | ") + " |\n"; };
  return "\n" + row(heads) + row(Strings(heads.size(), "---")) + join(map_to(rows, row), "");
}

Strings finding_row(const Finding& finding) {
  return {fmt::format("{} {}", name_of(finding.severity), name_of(finding.code)),
          finding.message + "\n" + finding.evidence, finding.fix};
}

Strings markdown_row(const Check& check) {
  return {check.label(), std::string(name_of(check.status)),
          check.rate && check.message.empty() ? fmt::format("{:.1f} {}", *check.rate, check.unit) : check.message};
}

}  // namespace

std::string as_markdown(const Report& report) {
  std::string text = fmt::format("### {} kitprobe {}: {}\n", first_error(report.findings) == nullptr ? "✓" : "✗",
                                 report.command, literal(headline_of(report)));
  text += markdown_table({"finding", "what", "fix"}, map_to(report.findings, finding_row));
  std::vector<Strings> differences;
  for (const MachineGroup& group : report.groups()) {
    for (const Difference& one : group.differences)
      differences.push_back({listed(group.reports, 5), one.part, one.usual, one.found});
    for (const OddGpu& gpu : group.gpus) differences.push_back({gpu.report, gpu.label(), "", listed(gpu.reasons, 4)});
  }
  text += markdown_table({"reports", "part", "usual", "found"}, differences);
  std::vector<Strings> untried;
  for (const KitReport& entry : report.kits) {
    const Finding* cause = first_error(entry.findings);
    if (entry.checks.empty()) {
      untried.push_back({entry.name, std::string(name_of(entry.verdict)), cause == nullptr ? "" : cause->message});
      continue;
    }
    text +=
        fmt::format("\n**{}**: {}\n\n<details><summary>Checks</summary>\n{}\n</details>\n", literal(entry.name),
                    verdict_text(entry), markdown_table({"check", "status", ""}, map_to(entry.checks, markdown_row)));
  }
  if (!untried.empty())
    text += "\n<details><summary>Kits that were not tried</summary>\n" +
            markdown_table({"kit", "verdict", ""}, untried) + "\n</details>\n";
  return text.substr(0, text.rfind('\n', longest_summary) + 1) + "\n";
}

}  // namespace kitprobe
