#include "probe/pipeline/kits.h"
#include "presets/catalog.h"
#include "probe/commands/command.h"

namespace kitprobe {
namespace {

void run_kits(const Context& context, const Arguments& arguments, Run& run) {
  const Host& host = context.host;
  const Invocation invocation = invocation_of(host, arguments);
  Project project{.catalog = {.dir = invocation.dir},
                  .config = load_config(host, invocation),
                  .cmake_needs = cmake_needs_of(host.files, {.dir = invocation.dir})};
  const Requirements& wanted = project.config.wanted();
  run.config = project.config;
  if (run.config.kit_requests.size() == 1 && !wanted.constrains_kit() && !wanted.needs_toolkit())
    run.config.goal = Goal::describe;

  const Inventory& inventory = take_inventory(host, run.config.search_options(), run);
  project.read_needs(host, inventory);
  run.config.needs = project.config.needs;
  const Pairing pairing = project.pairing(host, inventory);
  std::vector<Kit> kits = pairing.all_kits();
  run.add(why_no_kit(pairing, kits));
  run.add(why_further_requests_are_unmet(host, project, inventory));
  const bool shows_fingerprints = arguments.has("--json");
  for (Kit& kit : kits) run.evidence.kits.push_back(untried(host, std::move(kit), shows_fingerprints));
}

}  // namespace

CommandSpec kits_command() {
  return {.name = "kits",
          .summary = "Show which toolkit goes with which compiler; -v lists the kits, best first",
          .examples = "kitprobe kits\nkitprobe kits --cuda 12 --arch 90a -v",
          .flags = with_requirement_flags({}),
          .run = run_kits,
          .details = KitsDetails(),
          .is_read_only = true};
}

}  // namespace kitprobe
