#include <set>

#include "probe/report/daemon_text.h"
#include "probe/report/formats.h"
#include "probe/report/install_text.h"
#include "probe/report/kit_grid.h"
#include "probe/report/lines.h"
#include "probe/report/soak_formats.h"
#include "probe/report/twins.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/ids.h"
#include "toolchains/kits/settings.h"

namespace kitprobe {
namespace {

// Its architecture, or else the name of its device.
std::string kind_of(const Gpu& gpu) {
  if (!gpu.compute_capability.empty()) return "sm_" + Architecture::of(gpu.compute_capability).name();
  return gpu.gfx ? gpu.gfx->name() : gpu.uuid;
}

void add_survey(Lines& lines, const GpuSurvey& survey) {
  if (const auto& jetson = survey.jetson) {
    lines.row(Mark::plain,
              {"Jetson",
               fmt::format("{}Jetson Linux {}",
                           jetson->jetpack.empty() ? "" : fmt::format("JetPack {}, ", jetson->jetpack), jetson->l4t)});
  }
  if (survey.gpus.empty()) {
    lines.row(survey.fault ? Mark::bad : Mark::plain, {"GPU", survey.fault ? "cannot be reached" : "none"});
  }
  for (const Gpu& gpu : survey.gpus) {
    const std::string driver = survey.driver_version.empty() ? "" : fmt::format(", driver {}", survey.driver_version);
    const Mark hidden = survey.fault ? Mark::bad : Mark::plain;
    const Mark shown = gpu.health.empty() ? Mark::good : Mark::warning;
    lines.row(gpu.ordinal ? shown : hidden,
              {"GPU", fmt::format("{} ({}{}){}{}", gpu.name, kind_of(gpu), gpu.is_integrated ? ", integrated" : "",
                                  driver, gpu.ordinal ? "" : ", not visible to " + survey.vendor->product)});
  }
}

void add_gpus(Lines& lines, const Inventory& inventory) {
  for (const GpuSurvey& survey : inventory.surveys()) add_survey(lines, survey);
}

std::string filesystem_remark(const Compiler& compiler, std::string_view ending) {
  const FilesystemNeed need = compiler.facts ? compiler.facts->filesystem() : FilesystemNeed::builtin;
  if (need == FilesystemNeed::builtin) return "";
  return need == FilesystemNeed::missing ? "no <filesystem>"
                                         : fmt::format("std::filesystem needs {}{}", name_of(need), ending);
}

std::string remark_on(const Compiler& compiler) {
  return compiler.target_dirs && compiler.facts ? "for " + compiler.facts->target_system().text()
                                                : filesystem_remark(compiler, "");
}

std::string text_or_unknown(const Version& version) {
  return version.empty() ? "unknown" : version.text();
}

void add_inventory(Lines& lines, const Inventory& inventory, bool is_image, bool verbose) {
  const auto add = [&](bool usable, Strings cells, const Provenance& provenance) {
    lines.row(usable ? Mark::good : Mark::warning, std::move(cells));
    if (verbose && !provenance.found_by.empty()) lines.detail("found by " + join(provenance.found_by, ", "));
  };
  if (!is_image) add_gpus(lines, inventory);
  if (const GpuSurvey& gpu = inventory.gpu; is_image && !gpu.driver_library.empty())
    lines.row(Mark::plain, {"Driver", text_or_unknown(gpu.driver_version), gpu.driver_library.text()});
  if (inventory.toolkits.empty()) lines.row(Mark::plain, {"CUDA", "none"});
  for (const Toolkit& one : inventory.all_toolkits()) {
    add(one.usable(), {std::string(one.product), text_or_unknown(one.version()), one.root.text()}, one.provenance);
    if (one.problem && !one.is_cuda()) lines.detail(one.problem->message);  // CUDA's is a finding
  }
  for (const VisualStudio& one : inventory.visual_studios)
    add(!one.problem, {"VS", one.label(), one.root.text()}, one.provenance);
  for (const WindowsSdk& one : inventory.windows_sdks) add(true, {"SDK", one.version.text(), one.root.text()}, {});
  if (inventory.compilers.empty()) lines.row(Mark::plain, {"Compiler", "none"});
  for (const Compiler& one : inventory.all_compilers()) {
    add(one.usable(), {"Compiler", one.facts ? one.label() : "unknown", one.cxx.text(), remark_on(one)},
        one.provenance);
  }
  for (const BuildTool& one : inventory.build_tools) {
    const std::string topic = std::array{"CMake", "Ninja", "Make"}.at(static_cast<std::size_t>(one.kind));
    add(one.usable(), {topic, text_or_unknown(one.version.value_or(Version())), one.path.text()}, one.provenance);
  }
  for (const Library& one : inventory.libraries) {
    if (!verbose && one.kind->is_part_of_toolkit()) continue;
    add(true, {"Library", fmt::format("{} {}", one.name(), one.version), one.file.text()}, one.provenance);
  }
}

void add_tools(Lines& lines, const Inventory& inventory, const Kit& kit, bool is_generated) {
  if (const auto& toolkit = kit.toolkit) {
    Strings others;
    for (const Toolkit& other : inventory.all_toolkits()) {
      if (other.usable() && other.product == toolkit->product && other.root != toolkit->root)
        others.push_back(other.release().text() + place_of_twin(inventory, other));
    }
    lines.row(Mark::good,
              {std::string(toolkit->product), toolkit->version().first(2).text(),
               toolkit->root.text() + (others.empty() ? "" : fmt::format("  (also {})", join(others, ", ")))});
    if (const auto& layer = toolkit->layer)
      lines.row(Mark::good, {toolkit->backend->language, layer->release().text(), layer->root.text()});
  }
  if (const auto& own = kit.device_compiler) lines.row(Mark::good, {"Kernels", own->label(), own->cxx.text()});
  const std::string remark = filesystem_remark(kit.compiler, is_generated ? ": added" : "");
  lines.row(Mark::good, {"Compiler", kit.compiler.label(),
                         remark.empty() ? kit.compiler.cxx.text() : remark + place_of_twin(inventory, kit.compiler)});
  if (const auto& cross = kit.compiler.cross)
    lines.row(Mark::good, {"Cross", cross->target.processor,
                           target_text(kit) + (cross->emulator.empty() ? "" : ", run by " + cross->emulator.front())});
  if (const MacFacts* mac = kit.compiler.mac())
    lines.row(Mark::good, {"SDK", fmt::format("for macOS {}", deployment_target(kit)), mac->sdk.text()});
  for (const Framework& framework : kit.frameworks)
    lines.row(Mark::good, {"Python", framework.label(), framework.python.text()});
  for (const Library& library : kit.libraries) {
    lines.row(Mark::good, {"Library", fmt::format("{} {}", library.name(), library.version), library.file.text()});
  }
  if (!kit.cmake_reason.empty() && kit.cmake.version)
    lines.row(Mark::good,
              {"CMake", kit.cmake.version->text(), fmt::format("{}  ({})", kit.cmake.path, kit.cmake_reason)});
  lines.row(Mark::plain, {"Targets", fmt::format("C++{}", kit.standard),
                          kit.architectures.empty() ? "" : "architectures " + text_of(kit.architectures, ",")});
}

void add_needs(Lines& lines, const Report& report) {
  for (const Need& need : report.needs) {
    if (need.is_for_no_gpu() && !report.inventory->gpu.gpus.empty()) continue;
    const std::string place = need.place_in(report.project_dir);
    lines.row(Mark::plain, {need.is_certain ? "Needs" : "May need",
                            fmt::format("{}  ({}{})", need.flag(), place, need.is_certain ? "" : "; not applied")});
  }
  if (const auto* setup = report.as<SetupDetails>(); setup && !setup->remembered.empty())
    lines.row(Mark::plain,
              {"Kept", join(setup->remembered, " ") + "  (from the last setup; `--forget NAME` drops one)"});
}

std::string summary_of(const KitReport& entry) {
  if (entry.verdict == Verdict::untested) return entry.kit ? text_of(entry.kit->architectures, ",") : "";
  if (entry.verdict == Verdict::rejected || entry.verdict == Verdict::failed) {
    const Finding* cause = first_error(entry.findings);
    return cause == nullptr ? "" : cause->message;
  }
  std::set<int> gpus;
  std::size_t passed = 0;
  for (const Check& check : entry.checks) {
    if (check.status != Status::passed) continue;
    ++passed;
    if (check.gpu) gpus.insert(*check.gpu);
  }
  const bool is_proven = entry.verdict == Verdict::proven;
  return fmt::format("{}{} of kitprobe's test suite{}, {:.1f} s", entry.is_partial ? "in part: " : "",
                     counted(passed, "check"),
                     is_proven ? " on " + counted(gpus.size(), "GPU") : ", not proven on a GPU", entry.proof->seconds);
}

Mark mark_of_verdict(const KitReport& entry) {
  if (entry.verdict == Verdict::failed) return Mark::bad;
  if (entry.verdict == Verdict::rejected || entry.verdict == Verdict::untested) return Mark::plain;
  return first_error(entry.findings) == nullptr ? Mark::good : Mark::warning;
}

void add_checks(Lines& lines, const Checks& checks, bool verbose) {
  for (const Check& check : checks) {
    if (!verbose && !check.rate && !check.coverage && !check.is_inapplicable) continue;

    std::string figure = check.cached ? "from the cache" : fmt::format("{:.3f} s", check.seconds);
    if (check.rate) figure = fmt::format("{:.1f} {}", *check.rate, check.unit);
    if (check.coverage) figure = coverage_text(*check.coverage);
    lines.detail(fmt::format("{:<8} {:<26} {}", name_of(check.status), check.label(),
                             check.message.empty() ? figure : check.message));
  }
}

// Kits of two installs of one version differ only by a digest in their names, so their paths are shown too, unless
// the rows above have them.
void add_verdict(Lines& lines, const KitReport& entry, const Report& report, bool verbose,
                 bool are_tools_shown = false) {
  std::string topic(name_of(entry.verdict));
  topic[0] = uppercase(topic)[0];
  const Finding* cause = first_error(entry.findings);
  const bool is_listed_below = cause != nullptr && has(report.findings, *cause);
  const bool went_wrong = entry.verdict == Verdict::failed || entry.verdict == Verdict::rejected;
  const bool is_only_kit = report.kits.size() == 1;
  lines.row(mark_of_verdict(entry),
            {topic, entry.name, went_wrong && is_listed_below && is_only_kit ? "" : summary_of(entry)});
  if (const auto& kit = entry.kit; kit && !are_tools_shown && entry.name == unique_name(*kit))
    lines.detail(kit->toolkit ? fmt::format("{} with {}", kit->toolkit->root, kit->compiler.cxx)
                              : kit->compiler.cxx.text());
  if (went_wrong && cause != nullptr && !is_listed_below && (verbose || entry.verdict == Verdict::failed)) {
    for (const std::string_view line : lines_of(cause->evidence)) lines.detail(std::string(line));
    lines.detail("Fix: " + cause->fix);
  }
  add_checks(lines, entry.checks, verbose);
  if (entry.proof && entry.proof->soak) add_soak(lines, *entry.proof->soak);
}

// Explains why the user's default toolkit or compiler is not in the chosen kit.
void add_passed_over(Lines& lines, const Inventory& inventory, const std::vector<KitReport>& kits, const Kit& chosen) {
  for (const KitReport& entry : kits) {
    const Finding* cause = entry.verdict == Verdict::rejected ? first_error(entry.findings) : nullptr;
    if (entry.verdict == Verdict::untested) {
      cause = first_where(entry.findings, [&](const Finding& one) {
        return one.code == Code::project_need_unmet && !has(map_to(chosen.findings, &Finding::message), one.message);
      });
    }
    if (!entry.kit || cause == nullptr || cause->code == Code::requirement_unmet) continue;
    const Kit& kit = *entry.kit;
    if (!kit.toolkit || !chosen.toolkit) continue;
    if (kit.toolkit->root == chosen.toolkit->root && !inventory.compilers.empty() &&
        kit.compiler.cxx == inventory.compilers.front().cxx) {
      lines.row(Mark::warning, {fmt::format("Passed over {}{}: {}", kit.compiler.label(),
                                            place_of_twin(inventory, kit.compiler), cause->message)});
    } else if (kit.compiler.cxx == chosen.compiler.cxx && !inventory.toolkits.empty() &&
               kit.toolkit->root == inventory.toolkits.front().root) {
      lines.row(Mark::warning, {fmt::format("Passed over {}{}: {}", kit.toolkit->label(),
                                            place_of_twin(inventory, *kit.toolkit), cause->message)});
    }
  }
}

void add_proofs(Lines& lines, const Report& report, const Inventory& inventory, bool verbose) {
  const std::vector<KitReport>& kits = report.kits;
  add_gpus(lines, inventory);
  add_needs(lines, report);
  if (kits.empty()) return;
  const KitReport& first = kits.front();
  const auto tried = std::ranges::count_if(kits, [](const KitReport& one) { return !one.checks.empty(); });
  const bool one_was_chosen = report.as<SetupDetails>() != nullptr ? !first.preset.empty() : tried == 1;
  if (first.kit && one_was_chosen) {
    add_tools(lines, inventory, *first.kit, report.as<SetupDetails>() != nullptr);
    add_passed_over(lines, inventory, kits, *first.kit);
  }
  for (const KitReport& entry : kits) {
    if (verbose || !entry.checks.empty() || !entry.preset.empty())
      add_verdict(lines, entry, report, verbose, tried <= 1 && one_was_chosen && &entry == &first);
  }
}

void add_groups(Lines& lines, const std::vector<MachineGroup>& groups, bool verbose) {
  for (const MachineGroup& group : groups) {
    const bool is_usual = group.differences.empty();
    const bool is_all = is_usual && groups.size() == 1;
    lines.row(is_usual ? Mark::plain : Mark::warning,
              {fmt::format("{}{}: {}", counted(group.reports.size(), "report"), is_all ? ", all alike" : "",
                           listed(group.reports, verbose ? group.reports.size() : 5))});
    for (const Difference& one : group.differences)
      lines.row(Mark::none, {"  " + one.part, one.usual + "  →  " + one.found});
    const std::size_t shown = verbose ? group.gpus.size() : std::min<std::size_t>(group.gpus.size(), 16);
    for (std::size_t at = 0; at < shown; ++at)
      lines.row(Mark::none, {fmt::format("  {}: {}", group.gpus[at].label(), listed(group.gpus[at].reasons, 4))});
    if (shown < group.gpus.size())
      lines.row(Mark::none, {fmt::format("  and {}, which -v names", counted(group.gpus.size() - shown, "more GPU"))});
  }
}

void add_matrix(Lines& lines, const KitsDetails& kits) {
  for (const Variables& row : kits.shows_matrix ? kits.matrix : std::vector<Variables>()) {
    Strings options;
    for (const auto& [key, value] : row) {
      if (!has(Strings{"name", "kit", "cuda", "compiler", "search", "config"}, key))
        options.push_back(fmt::format("--{} {}", key, shell_quote(value)));
    }
    lines.row(Mark::plain, {"Job", row.at("name"), join(options, " ")});
  }
}

std::string summary_of_files(const SetupDetails& setup, bool has_failed) {
  Strings changed;
  Strings names;
  std::string texts;
  for (const FileChange& change : setup.files) {
    if (change.action == FileChange::Action::keep) continue;
    changed.push_back(printable(fmt::format("{} {}", name_of(change.action), change.file)));
    if (change.action != FileChange::Action::remove)
      add_once(names,
               change.file.parent().name() == own_dir_name ? std::string(user_presets_name) : change.file.name());
    if (setup.shows_file_texts) texts += fmt::format("Would {}\n{}\n", changed.back(), change.text);
  }
  const std::string next = setup.next.empty() ? "" : " Next: " + printable(setup.next);
  if (has_failed && !setup.files_written) return "\nNothing was written.\n";
  if (setup.files.empty()) return "";
  if (changed.empty()) return fmt::format("\nNothing to change.{}\n", next);
  if (!setup.files_written) return texts.empty() ? "" : "\n" + texts;
  if (setup.removes) return "Removed kitprobe's presets and files.\n";
  return fmt::format("\nWrote {}.{}\n", names.empty() ? std::string(user_presets_name) : join(names, ", "), next);
}

std::string summary_of_install(const Report& report, const InstallDetails& install) {
  if (report.exit != Exit::ok) return "";
  if (!install.listed_dir.empty())
    return printable(fmt::format("{} in {}.", counted(report.installs.size(), "install"), install.listed_dir)) + "\n";
  Strings sentences;
  if (report.installs.empty()) sentences.emplace_back("Nothing to install.");
  for (const FileChange& change : install.files) {
    if (change.action != FileChange::Action::keep) sentences.push_back(fmt::format("Wrote {}.", change.file.name()));
  }
  if (!install.next.empty()) sentences.push_back("Next: " + install.next);
  return sentences.empty() ? "" : "\n" + printable(join(sentences, " ")) + "\n";
}

std::string closing_words(const Report& report) {
  if (const auto* install = report.as<InstallDetails>()) return summary_of_install(report, *install);
  const auto* setup = report.as<SetupDetails>();
  return setup != nullptr ? summary_of_files(*setup, report.inventory && report.exit != Exit::ok) : "";
}

void add_machine(Lines& lines, const Report& report, const Inventory& inventory, bool verbose) {
  if (const auto* scan = report.as<ScanDetails>()) {
    add_inventory(lines, inventory, !scan->root.empty(), verbose);
    for (const LoadedLibrary& one : verbose ? scan->loaded : std::vector<LoadedLibrary>())
      lines.row(Mark::plain,
                {"Loads", one.name, one.files.empty() ? "not on the loader's path" : one.files.front().text()});
  } else if (report.as<KitsDetails>()) {
    add_needs(lines, report);
    if (verbose) {
      for (const KitReport& entry : report.kits) add_verdict(lines, entry, report, verbose);
    } else {
      add_kit_grid(lines, report.kits);
    }
    add_matrix(lines, *report.as<KitsDetails>());
  } else if (report.has_kits() && !report.as<OutputDetails>()) {
    add_proofs(lines, report, inventory, verbose);
  }
}

}  // namespace

std::string as_text(const Report& report, const TextStyle& style) {
  if (const auto* validation = report.as<ValidateDetails>();
      validation && validation->lists_checks && report.exit == Exit::ok && !report.kits.empty()) {
    return join(map_to(report.kits.front().checks, [](const Check& check) { return check.name + "\n"; }), "");
  }
  Lines lines(style.color);
  if (report.as<DaemonDetails>() && !style.quiet) add_daemon_state(lines, report, style.verbose);
  for (const InstallEvent& event : style.quiet ? std::vector<InstallEvent>() : report.installs)
    add_install(lines, event, style.verbose);
  if (report.inventory && !style.quiet) add_machine(lines, report, *report.inventory, style.verbose);
  if (!style.quiet) add_groups(lines, report.groups(), style.verbose);
  if (const auto* made = report.as<BundleDetails>(); made && made->bundle && !style.quiet)
    lines.row(Mark::good, {"Bundle", made->bundle->dir.text()});
  for (const Finding& finding : report.findings) {
    if (finding.is_error() || !style.quiet) lines.finding(finding);
  }
  return without_ci_commands(lines.text() + (style.quiet ? "" : closing_words(report)));
}

}  // namespace kitprobe
