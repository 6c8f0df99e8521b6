#include <limits>

#include "probe/commands/command.h"
#include "probe/pipeline/broken_tools.h"
#include "probe/pipeline/kits.h"
#include "probe/project/recorded_kit.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

// Reads the programs into the bundle, along with the suite's own shared libraries.
void gather(const Files& files, const BuildRecord& build, Bundle& bundle) {
  const Paths& programs = build.programs;
  bundle.facts.float_flags = build.trace.float_flags;
  bundle.programs = map_to(programs, &Path::name);
  Paths all = programs;
  for (const char* pattern : {"*.so", "*.dll"}) append(all, glob(files, programs.front().parent(), pattern));
  for (const Path& file : all) {
    auto bytes = files.read(file, 0, std::numeric_limits<std::size_t>::max());
    if (!bytes) throw Stop({Code::file_unreadable, fmt::format("{} cannot be read.", file), "", "Run it again."});
    bundle.files[file.name()] = std::move(*bytes);
  }
}

void run_bundle(const Context& context, const Arguments& arguments, Run& run) {
  const Host& host = context.host;
  const std::string name = arguments.last("--output").value_or("");
  if (name.empty()) throw Stop({Code::usage, "`bundle` needs a directory to write.", "", "Name one with `-o DIR`."});
  const Invocation invocation = invocation_of(host, arguments, Goal::kit_and_gpus, GpuMode::off);
  const Path dir = host.path(name);
  require_room_for_bundle(host.files, dir);
  Project project = open_project(host, invocation);
  project.plan_presets(host);
  const Config& config = run.config = project.config;

  const Inventory& inventory = take_inventory(host, project.search_options(host.files, !config.overrides_record), run);
  project.read_needs(host, inventory);
  run.config.needs = project.config.needs;
  const Pairing pairing = project.pairing(host, inventory);
  const std::vector<Kit> kits = config.record && !config.overrides_record
                                    ? std::vector{unchanged_kit(pairing, *config.record)}
                                    : pairing.all_kits();
  run.add(why_best_is_unusable(pairing, kits));
  run.add(why_further_requests_are_unmet(host, project, inventory));
  explain_broken_tools(context, run);
  if (run.has_failed()) return;

  const Kit& kit = kits.front();
  Bundle made{{dir, kit.name, versions_of(kit), kit.cuda_version(), kit.architectures, config.level}};
  if (kit.toolkit) made.facts.backend = kit.toolkit->backend;
  made.facts.target = {kit.compiler.cross ? kit.cross_processor() : host.processor,
                       kit.compiler.facts.value_or(CompilerFacts()).libc};
  const ProofOptions proof{.take_build = [&](const BuildRecord& build) { gather(host.files, build, made); }};
  run.evidence.kits.emplace_back(try_kit(context, project, inventory, kit, true, proof)).role = Role::chosen;
  if (run.has_failed()) return;
  write_bundle(host, made);
  run.details = BundleDetails{made.facts};
}

}  // namespace

CommandSpec bundle_command() {
  return {.name = "bundle",
          .use = Use::machine,
          .summary = "Build the checks now, to run on a machine with no compiler",
          .examples =
              "kitprobe bundle -o /opt/kitprobe-bundle --arch 80,90\nkitprobe bundle -o bundle --level full --with "
              "cublas\nkitprobe bundle -o for-grace --target aarch64-linux-gnu --arch 90",
          .flags = with_requirement_flags(
              {{"--output", "DIR", "Where to write it: a new or empty directory, or an earlier bundle", "-o"},
               level_flag()}),
          .run = run_bundle,
          .details = BundleDetails()};
}

}  // namespace kitprobe
