#include "presets/project.h"
#include "probe/commands/commands.h"
#include "probe/validate/causes.h"
#include "toolchains/host/lists.h"
#include "toolchains/kits/pins.h"

namespace kitprobe {
namespace {

Pairing pairing_in(const Context& context, const Inventory& inventory, const Requirements& wanted, const Path& folder) {
  return {context.host, inventory, wanted, cmake_needs_of(context.host.files, {.folder = folder})};
}

// With nothing asked for, the report itself is the result, whatever it says.
void describe_only(Report& report, const Findings& findings) {
  conclude(report, findings);
  report.exit = Exit::ok;
}

Findings fault_of(const GpuSurvey& survey) {
  return survey.fault ? Findings{*survey.fault} : Findings();
}

}  // namespace

void scan(const Context& context, const Invocation& invocation, Report& report) {
  require_folder(context.host.files, invocation.folder);
  const Requirements wanted =
      invocation.config_file ? config_of(context.host, invocation).requirements : Requirements();
  const Inventory& inventory = take_inventory(context, wanted.search_options(invocation.search), report);
  if (!invocation.config_file) {
    describe_only(report, fault_of(inventory.gpu));
    return;
  }
  const Pairing pairing = pairing_in(context, inventory, wanted, invocation.folder);
  Findings unmet = lack_of_kits(pairing, pairing.all_kits());
  if (unmet.empty()) unmet = judge_machine(inventory.gpu, wanted, !pairing.is_without_cuda());
  std::erase_if(unmet, std::not_fn(&Finding::is_error));
  conclude(report, unmet);
}

void list_kits(const Context& context, const Invocation& invocation, Report& report) {
  report.kits.emplace();
  const Requirements wanted = config_of(context.host, invocation).requirements;
  const Inventory& inventory = take_inventory(context, wanted.search_options(invocation.search), report);
  const Pairing pairing = pairing_in(context, inventory, wanted, invocation.folder);
  const std::vector<Kit> kits = pairing.all_kits();
  report.kits = map_to(kits, [&](const Kit& kit) { return untried(context.host, kit); });

  Findings findings = lack_of_kits(pairing, kits);
  if (findings.empty()) findings = judge_machine(inventory.gpu, wanted, !pairing.is_without_cuda());
  std::erase_if(findings, std::not_fn(&Finding::is_error));
  if (wanted.choose_a_kit() || wanted.speak_of_cuda()) {
    conclude(report, findings);
  } else {
    describe_only(report, findings);
  }
}

}  // namespace kitprobe
