#include "probe/pipeline/kits.h"
#include "presets/catalog.h"
#include "probe/commands/command.h"
#include "probe/pipeline/matrix.h"

namespace kitprobe {
namespace {

// What a job needs to see the same installs and the same file.
Variables inputs_of_every_job(const Arguments& arguments) {
  Variables inputs;
  if (arguments.has("--search")) inputs["search"] = join(arguments.all("--search"), "\n");
  if (const auto file = arguments.last("--config")) inputs["config"] = *file;
  return inputs;
}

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
  Matrix matrix(inputs_of_every_job(arguments), arguments.has("--best"));
  const std::vector<Requirements>& requests = project.config.kit_requests;
  const bool prints_matrix = requests.size() > 1 || arguments.has("--best");
  // Its rows are slow to make for thousands of kits, and plain text outside CI does not show them.
  if (prints_matrix || arguments.has("--json") || !host.environment.get("GITHUB_OUTPUT").empty())
    matrix.add(wanted, kits);
  for (std::size_t index = 1; index < requests.size(); ++index) {
    const Pairing further = project.pairing(host, inventory, index);
    const std::vector<Kit> of_further = further.all_kits();
    run.add(why_best_is_unusable(further, of_further));
    matrix.add(requests[index], of_further);
  }
  run.evidence.kits = list_untried(host, std::move(kits), arguments.has("--json"));
  // The rows that are left must not pass for the whole list, even where a workflow ignores the exit status.
  if (!run.has_failed()) run.details = KitsDetails{matrix.rows(), prints_matrix};
}

}  // namespace

CommandSpec kits_command() {
  return {.name = "kits",
          .use = Use::project,
          .summary = "Show which toolkits work with which compilers",
          .examples = "kitprobe kits\nkitprobe kits --cuda 12 --arch 90a -v",
          .flags = with_requirement_flags({{"--best", "", "Put only each toolkit's best kit in the CI job matrix"}}),
          .run = run_kits,
          .details = KitsDetails(),
          .is_read_only = true};
}

}  // namespace kitprobe
