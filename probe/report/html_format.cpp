#include "presets/json.h"
#include "probe/report/formats.h"
#include "toolchains/host/format.h"
#include "toolchains/host/lists.h"

namespace kitprobe {
namespace {

constexpr std::string_view style = R"(
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.3rem; padding: .8rem 1rem; border-radius: .4rem; color: #fff; background: #b3261e }
h1.good { background: #1b7a3d }
h2 { font-size: 1.05rem; margin: 1.6rem 0 .4rem }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .25rem .8rem .25rem 0; border-bottom: 1px solid #8884 }
td { white-space: pre-line; overflow-wrap: break-word }
)";

std::string escaped(const std::string& raw) {
  std::string text = Json::parse(compact_text(raw));  // which replaces the bytes that are not UTF-8
  constexpr std::array<std::pair<const char*, const char*>, 5> entities{
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}}};
  for (const auto& [letter, entity] : entities) text = replace_all(text, letter, entity);
  return text;
}

// Every text of the machine reaches the page through here.
std::string table(std::string_view title, const Strings& heads, const std::vector<Strings>& rows) {
  const auto row = [](std::string_view tag, const Strings& cells) {
    const auto cell = [&](const std::string& text) { return fmt::format("<{0}>{1}</{0}>", tag, escaped(text)); };
    return "<tr>" + join(map_to(cells, cell), "") + "</tr>\n";
  };
  if (rows.empty()) return "";
  return fmt::format("<h2>{}</h2>\n<table>\n{}{}</table>\n", title, row("th", heads),
                     join(map_to(rows, [&](const Strings& cells) { return row("td", cells); }), ""));
}

std::vector<Strings> installs_of(const Inventory& inventory) {
  std::vector<Strings> rows;
  for (const Gpu& gpu : inventory.gpu.gpus) rows.push_back({gpu.name, "driver " + inventory.gpu.driver_version.text()});
  for (const Toolkit& one : inventory.toolkits) rows.push_back({"CUDA " + one.version().text(), one.root.text()});
  for (const Compiler& one : inventory.compilers) rows.push_back({one.label(), one.cxx.text()});
  for (const BuildTool& one : inventory.build_tools) {
    rows.push_back({fmt::format("{} {}", name_of(one.kind), one.version.value_or(Version())), one.path.text()});
  }
  return rows;
}

Strings finding_row(const Finding& finding) {
  return {fmt::format("{}: {}", name_of(finding.severity), name_of(finding.code)),
          finding.message + "\n" + finding.evidence, finding.fix};
}

Strings check_row(const Check& check) {
  return {check.gpu ? fmt::format("{} on GPU {}", check.name, *check.gpu) : check.name,
          std::string(name_of(check.status)), check.message};
}

Strings kit_row(const KitReport& entry) {
  const Finding* cause = first_error(entry.findings);
  return {entry.name, std::string(name_of(entry.verdict)), cause == nullptr ? "" : cause->message};
}

}  // namespace

std::string as_html(const Report& report) {
  const std::vector<KitReport> kits = report.kits.value_or(std::vector<KitReport>());
  std::string body = table("Findings", {"finding", "what", "fix"}, map_to(report.findings, finding_row));
  if (!kits.empty()) body += table("Checks", {"check", "status", ""}, map_to(kits.front().checks, check_row));
  if (report.inventory) body += table("Installed", {"what", "where"}, installs_of(*report.inventory));
  body += table("Kits", {"kit", "verdict", ""}, map_to(kits, kit_row));
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>kitprobe</title>
<style>{}</style>
<h1 class="{}">{}</h1>
{}</html>
)",
                     style, report.exit == Exit::ok ? "good" : "bad", escaped(as_status_line(report)), body);
}

}  // namespace kitprobe
