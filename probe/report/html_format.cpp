// One self-contained page with no scripts. All text from the machine goes through markup_escaped.

#include "probe/report/formats.h"
#include "probe/report/gpu_grid.h"
#include "probe/report/html_parts.h"
#include "probe/report/lines.h"
#include "probe/report/soak_formats.h"
#include "probe/report/twins.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/backend_choice.h"

namespace kitprobe {
namespace {

constexpr std::string_view style = R"(
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif;
        --good: #1b7a3d; --bad: #c0362c; --warn: #a86400; --plain: #5f6b7a }
body { max-width: 62rem; margin: 1.5rem auto; padding: 0 1rem; overflow-wrap: anywhere }
.good { --tone: var(--good) } .bad { --tone: var(--bad) } .warn { --tone: var(--warn) } .plain { --tone: var(--plain) }
header { padding: .9rem 1.2rem; border-radius: .5rem; color: #fff; background: var(--tone) }
h1 { font-size: 1.45rem; margin: 0 }
header p { margin: .2rem 0 0 }
h2, summary { font-size: 1.05rem; font-weight: 600; margin: 1.4rem 0 .4rem }
summary { cursor: pointer }
article { margin: .7rem 0; padding: .5rem .9rem; border-left: .3rem solid var(--tone); background: #8881 }
article p { margin: .2rem 0 }
small { opacity: .7; font-weight: normal }
pre { margin: .3rem 0; white-space: pre-wrap; opacity: .8 }
code, pre { font: .88em ui-monospace, monospace }
code { padding: .1em .3em; border-radius: .2em; background: #8883 }
.wide { overflow-x: auto }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; padding: .25rem .8rem .25rem 0; border-bottom: 1px solid #8883 }
.wide th, .wide td, td:first-child { overflow-wrap: normal }
.wide td:first-child { white-space: nowrap }
mark { padding: .05rem .45rem; border-radius: .7rem; font-size: .85rem; white-space: nowrap; color: #fff; background: var(--tone) }
mark.plain { color: inherit; background: #8883 }
small.bad { color: #d9534a; opacity: 1 }
.figure { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
article table { table-layout: fixed }
.bar { width: 16rem; max-width: 30vw; height: .55rem; margin: .15rem 0 }
.bar div { height: 100%; border-radius: .15rem; background: var(--tone) }
.gpus table { width: auto; margin-top: 1rem }
.gpus th, .gpus td { padding: .1rem; border: 0; white-space: nowrap; vertical-align: bottom }
.gpus td:nth-child(-n + 2) { padding-right: .8rem }
.gpus th span { writing-mode: vertical-rl; transform: rotate(180deg); font-size: .8rem; font-weight: normal }
.cell { display: block; width: 1.4rem; border-radius: .2rem; text-align: center; color: #fff; background: var(--tone) }
.cell.plain { color: inherit; background: #8883 }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(24rem, 100%), 1fr)); gap: .8rem 1.4rem }
svg { display: block; width: 100%; font-size: 12px }
svg text { fill: currentColor; opacity: .7 }
polyline { fill: none; stroke-width: 2; stroke-linejoin: round; stroke-linecap: round }
.rule { stroke: #8885; stroke-width: 1 }
)";

// The title gives only the verdict, since the cards below it give the causes.
std::string title_of(const Report& report, const std::vector<KitReport>& kits) {
  if (report.as<DaemonDetails>())
    return std::string(before(as_status_line(report), "; failing: "));  // the grid has those
  const auto errors = static_cast<std::size_t>(std::ranges::count_if(report.findings, &Finding::is_error));
  if (!report.groups().empty()) return headline_of(report);
  if (errors > 0) {
    constexpr std::array words{"Something is broken", "Failed", "Could not run", "Requirements not met"};
    return fmt::format("{}: {}", words.at(static_cast<std::size_t>(report.exit)), counted(errors, "problem"));
  }
  if (kits.empty() && report.inventory) {
    return fmt::format("{} and {} found; nothing was built", counted(report.inventory->toolkits.size(), "CUDA toolkit"),
                       counted(report.inventory->compilers.size(), "compiler"));
  }
  return headline_of(report);
}

// The colour of the worst kit that was tried. A kit without CUDA is never proven, so it does not lower the colour.
std::string_view tone_of(const std::vector<KitReport>& kits) {
  std::string_view tone = "plain";
  for (const KitReport& entry : kits) {
    if (entry.checks.empty() || entry.verdict == Verdict::failed || entry.verdict == Verdict::untested) continue;
    const bool is_whole = entry.verdict == Verdict::proven && !entry.is_partial;
    const bool is_cpu_only = entry.kit && !entry.kit->toolkit;
    if (!is_whole && !is_cpu_only) return "warn";
    if (tone != "good") tone = is_whole ? "good" : "warn";
  }
  return tone;
}

// Green is reserved for a proof on healthy GPUs, and for machines that match.
std::string banner(const Report& report, const std::vector<KitReport>& kits) {
  std::string_view tone = tone_of(kits);
  if (!report.groups().empty()) tone = report.findings.empty() ? "good" : "warn";
  if (report.as<DaemonDetails>() && !report.as<DaemonDetails>()->is_ready) tone = "warn";
  const auto is_of_health = [](const Finding& one) { return has(health_codes, one.code); };
  if (std::ranges::any_of(report.findings, is_of_health)) tone = "warn";
  if (first_error(report.findings) != nullptr) tone = "bad";
  Strings about{"kitprobe " + report.command};
  if (report.time) about = {report.host_name, about.front(), utc_text(*report.time)};
  if (const auto* scan = report.as<ScanDetails>(); scan && !scan->root.empty())
    about.push_back("the image in " + scan->root.text());
  if (const auto warnings = std::ranges::count(report.findings, Severity::warning, &Finding::severity); warnings > 0)
    about.push_back(counted(static_cast<std::size_t>(warnings), "warning"));
  for (const GpuSurvey& survey : report.inventory ? report.inventory->surveys() : std::vector<GpuSurvey>()) {
    if (survey.gpus.empty()) continue;
    const std::string driver = survey.driver_version.empty() ? "" : ", driver " + survey.driver_version.text();
    about.push_back(fmt::format("{} × {}{}", survey.gpus.size(), survey.gpus.front().name, driver));
  }
  return fmt::format("<header class=\"{}\"><h1>{}</h1>{}</header>\n", tone, prose(title_of(report, kits)),
                     tag("p", join(about, " · ")));
}

std::string finding_card(const Finding& finding) {
  return fmt::format(
      "<article class=\"{}\"><p><b>{}</b> {}</p>{}{}</article>\n",
      std::array{"bad", "warn", "plain"}.at(static_cast<std::size_t>(finding.severity)), prose(finding.message),
      tag("small", name_of(finding.code)), finding.evidence.empty() ? "" : tag("pre", finding.evidence),
      finding.fix.empty()
          ? ""
          : fmt::format("<p>{}{}</p>", finding.severity == Severity::note ? "" : "<b>Fix:</b> ", prose(finding.fix)));
}

std::string group_card(const MachineGroup& group) {
  const auto row = [](const Difference& one) {
    return Strings{markup_escaped(one.part), markup_escaped(one.usual), tag("b", one.found)};
  };
  const auto gpu_row = [](const OddGpu& gpu) {
    return Strings{markup_escaped(gpu.label()), tag("b", listed(gpu.reasons, 4))};
  };
  const bool is_usual = group.differences.empty();
  const char* odd = group.is_broken ? "broken report" : "odd report";
  return fmt::format("<article class=\"{}\"><p><b>{}:</b> {}</p>{}{}</article>\n", is_usual ? "plain" : "warn",
                     counted(group.reports.size(), is_usual ? "usual report" : odd),
                     markup_escaped(listed(group.reports, is_usual ? 3 : 8)),
                     table({"part", "usual", "here"}, map_to(group.differences, row)),
                     table({"GPU", "what sets it apart"}, map_to(group.gpus, gpu_row)));
}

std::string matrix_cell(const std::vector<KitReport>& kits, const Path& toolkit, const Compiler& compiler) {
  const KitReport* entry = first_where(kits, [&](const KitReport& one) {
    return one.kit && one.kit->compiler.cxx == compiler.cxx &&
           (one.kit->toolkit ? one.kit->toolkit->search_path() : Path()) == toolkit;
  });
  if (entry == nullptr) return "";
  const Finding* cause = first_error(entry->findings);
  if (entry->verdict == Verdict::rejected && cause != nullptr) {
    const bool is_unwanted = cause->code == Code::requirement_unmet;
    return fmt::format(R"(<small class="{}" title="{}">{}</small>)", is_unwanted ? "plain" : "bad",
                       markup_escaped(cause->message), is_unwanted ? "–" : fmt::format("✗ {}", name_of(cause->code)));
  }
  const char* tone = std::array{"plain", "plain", "bad", "warn", entry->is_partial ? "warn" : "good"}.at(
      static_cast<std::size_t>(entry->verdict));
  return badge(tone, verdict_text(*entry), cause == nullptr ? entry->name : cause->message);
}

std::string matrix(const Inventory& installed, const std::vector<KitReport>& kits) {
  const KitReport* first = first_where(kits, [](const KitReport& one) { return one.kit != nullptr; });
  if (first == nullptr) return "";
  const Inventory inventory = inventory_for(backend_of(*first->kit), installed);
  std::vector<const Toolkit*> toolkits = map_to(inventory.toolkits, [](const Toolkit& one) { return &one; });
  std::ranges::stable_sort(toolkits, {}, &Toolkit::version);
  std::vector<const Compiler*> compilers = map_to(inventory.compilers, [](const Compiler& one) { return &one; });
  std::ranges::stable_sort(compilers, {}, [](const Compiler* one) {
    return one->facts ? std::pair(one->facts->family, one->facts->version) : std::pair(Family::msvc, Version());
  });
  const auto heading = [&](const auto* install) {
    const std::string place = place_of_twin(inventory, *install);
    return markup_escaped(install->label()) + (place.empty() ? "" : tag("small", place));
  };
  Paths columns = map_to(toolkits, &Toolkit::search_path);
  Strings heads = map_to(toolkits, heading);
  if (std::ranges::any_of(kits, [](const KitReport& one) { return one.kit && !one.kit->toolkit; })) {
    columns.emplace_back();
    heads.emplace_back("no CUDA");
  }
  heads.insert(heads.begin(), "");
  const auto row = [&](const Compiler* compiler) {
    Strings cells{heading(compiler)};
    for (const Path& toolkit : columns) cells.push_back(matrix_cell(kits, toolkit, *compiler));
    return cells;
  };
  const std::string grid = table(heads, map_to(compilers, row));
  return "<div class=\"wide\">" + grid + "</div>" + (contains(grid, ">–<") ? tag("small", "– not asked for") : "");
}

// What to compare a rate with: the baseline, or else the library that does the same work. The rate is 0 if neither.
std::pair<std::string, double> reference_rate_of(const Check& check, const Checks& checks) {
  if (check.baseline) return {"the baseline", *check.baseline};
  const std::string name = check.name == "copy" || check.name == "reduce" ? "copy-memcpy" : check.name + "-cublas";
  const Check* peer = first_where(checks, [&](const Check& one) { return one.name == name && one.gpu == check.gpu; });
  return peer != nullptr && peer->rate ? std::pair(name, *peer->rate) : std::pair(std::string(), 0.0);
}

std::string rates(const Checks& checks) {
  std::vector<Strings> rows;
  for (const Check& check : checks) {
    if (!check.rate) continue;
    const std::string figure =
        fmt::format(R"(<div class="figure">{:.1f} {}</div>)", *check.rate, markup_escaped(check.unit));
    Strings& cells = rows.emplace_back(Strings{markup_escaped(check.label()), figure, "", ""});
    const auto [peer, its_rate] = reference_rate_of(check, checks);
    if (its_rate <= 0) continue;
    const auto bar = [longest = std::max(*check.rate, its_rate)](std::string_view tone, double rate) {
      return fmt::format(R"(<div class="bar {}"><div style="width:{:.1f}%"></div></div>)", tone, 100 * rate / longest);
    };
    cells[2] = bar(check.went_wrong() ? "bad" : "good", *check.rate) + bar("plain", its_rate);
    cells[3] = markup_escaped(fmt::format("{:.0f}% of {}", 100 * *check.rate / its_rate, peer));
  }
  std::ranges::stable_partition(rows, [](const Strings& cells) { return !cells[2].empty(); });
  return table({}, rows);
}

Strings check_row(const Check& check) {
  const std::string_view tone = check.status == Status::passed ? "good" : "plain";
  return {markup_escaped(check.label()), badge(check.went_wrong() ? "bad" : tone, name_of(check.status)),
          prose(check.message.empty() && check.coverage ? coverage_text(*check.coverage) : check.message)};
}

std::string history(const std::vector<HistoryEntry>& entries) {
  std::vector<Strings> rows = map_to(entries, [](const HistoryEntry& entry) {
    return Strings{utc_text(entry.time),
                   prose(entry.finding.message) + " " + tag("small", name_of(entry.finding.code))};
  });
  std::ranges::reverse(rows);
  return table({}, rows);
}

std::string installs(const Inventory& inventory) {
  std::vector<Strings> rows;
  const auto add = [&](const std::string& what, const Path& where, bool usable) {
    rows.push_back({markup_escaped(what) + (usable ? "" : " " + badge("warn", "broken")), tag("small", where.text())});
  };
  for (const Toolkit& one : inventory.all_toolkits())
    add(fmt::format("{} {}", one.product, one.version()), one.root, one.usable());
  for (const VisualStudio& one : inventory.visual_studios) add(one.label(), one.root, !one.problem);
  for (const Compiler& one : inventory.compilers) add(one.label(), one.cxx, one.usable());
  for (const BuildTool& one : inventory.build_tools)
    add(fmt::format("{} {}", name_of(one.kind), one.version.value_or(Version())), one.path, one.usable());
  for (const Library& one : inventory.libraries) add(fmt::format("{} {}", one.name(), one.version), one.file, true);
  return table({}, rows);
}

}  // namespace

std::string as_html(const Report& report) {
  const std::vector<KitReport>& kits = report.kits;
  std::string body = banner(report, kits) + gpu_grid(report);
  for (const Finding& finding : report.findings) {
    if (finding.code != Code::reports_differ) body += finding_card(finding);  // the group cards show it
  }
  body += join(map_to(report.groups(), group_card), "");
  if (const auto* daemon = report.as<DaemonDetails>()) body += section("History", history(daemon->history));
  for (const KitReport& entry : kits) {
    if (entry.proof && entry.proof->soak) body += section("Soak", soak_charts(*entry.proof->soak));
  }
  if (report.inventory) body += section("Kits", matrix(*report.inventory, kits));
  for (const KitReport& entry : kits) {
    // Show the rates of only the first kit that has any.
    const std::string bars = rates(entry.checks);
    body += section("Rates of " + entry.name, bars);
    if (!bars.empty()) break;
  }
  for (const KitReport& entry : kits) {
    const auto passed = std::ranges::count(entry.checks, Status::passed, &Check::status);
    const auto skipped = std::ranges::count(entry.checks, Status::skipped, &Check::status);
    const auto failed = std::ssize(entry.checks) - passed - skipped;
    Checks checks = entry.checks;
    std::ranges::stable_partition(checks, &Check::went_wrong);
    body += folded(fmt::format("{}: {}{} passed{}", entry.name, failed > 0 ? fmt::format("{} failed, ", failed) : "",
                               counted(static_cast<std::size_t>(passed), "check"),
                               skipped > 0 ? fmt::format(", {} skipped", skipped) : ""),
                   table({}, map_to(checks, check_row)), failed > 0);
  }
  if (report.inventory) body += folded("Installed", installs(*report.inventory), kits.empty());
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>kitprobe: {}</title>
<style>{}</style>
{}</html>
)",
                     markup_escaped((report.time ? report.host_name + ": " : "") + title_of(report, kits)), style,
                     body);
}

}  // namespace kitprobe
