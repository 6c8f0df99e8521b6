#include "probe/pipeline/install.h"

#include <utility>

#include "probe/install/plan.h"
#include "probe/install/saved_packages.h"
#include "probe/report/install_text.h"
#include "probe/system/limits.h"
#include "toolchains/base/format.h"
#include "toolchains/kits/path_characters.h"
#include "toolchains/platforms/installs.h"

namespace kitprobe {
namespace {

using Action = InstallEvent::Action;

Inventory without(Inventory inventory, const FailedTools& failed) {
  std::erase_if(inventory.toolkits, [&](const Toolkit& one) { return has(failed.toolkits, one.root); });
  std::erase_if(inventory.compilers, [&](const Compiler& one) { return has(failed.compilers, one.cxx); });
  return inventory;
}

// No download is begun for a proof that must fail, nor for a driver that is not known.
void require_fit_machine(const Pairing& pairing, const Run& run) {
  if (const std::string unserved = what_has_no_packages(pairing); !unserved.empty()) {
    const Findings causes = pairing.why_no_kit(pairing.all_kits());
    throw Stop({Code::not_installable, fmt::format("kitprobe installs nothing for {}.", unserved),
                join(map_to(causes, &Finding::message), "\n"),
                causes.empty() ? "Run it without installing." : causes.front().fix});
  }
  const GpuSurvey& survey = pairing.inventory.gpu;
  if (survey.fault && pairing.wanted.gpu != GpuMode::off) {
    Finding fault = *survey.fault;
    if (survey.driver_version.empty())
      fault.fix += " " + default_backend().install->driver_advice(pairing.host, pairing.inventory);
    throw Stop(fault);
  }
  const Decision decision = decide(run.config, {.inventory = run.evidence.inventory});
  if (const Finding* error = first_error(decision.findings)) throw Stop(*error);
}

void require_usable_dir(const Path& dir, const InstallRequest& request) {
  if (request.has_compiler && contains(dir.text(), " ")) {
    throw Stop({Code::path_unsupported, fmt::format("{} contains a space.", dir),
                "conda-forge's compilers split their own prefix at it", "Name another directory with `--prefix`."});
  }
  if (const auto hazard = check_path_characters(dir, PathRole::toolkit, &default_backend())) {
    throw Stop({hazard->code, hazard->message, hazard->evidence, "Name another directory with `--prefix`."});
  }
  if (allows_programs(dir)) return;
  throw Stop({Code::usage, fmt::format("No program can be run from {}, which is mounted noexec.", dir), "",
              "Name another directory with `--prefix`."});
}

ExactPackages fill(const Context& context, const InstallPlan& plan, const InstallPlaces& places) {
  const ExactPackages& planned = plan.install.packages.packages;
  const auto total = download_bytes(planned);
  std::string shown;
  const auto show = [&](std::uint64_t done) {
    const std::string step = total && done >= *total ? "unpacking"
                                                     : fmt::format("downloaded {}{}", size_text(done),
                                                                   total ? " of " + size_text(*total) : "");
    if (std::exchange(shown, step) != step)
      context.progress(fmt::format("Installing {}: {}", plan.install.name(), step));
  };
  const PackageSet installed{.packages = plan.installer->install(plan.request.specs, planned, places, show)};
  for (const ExactPackage& package : planned) {
    if (const ExactPackage* found = installed.find(package.name)) require_saved_file(package, *found);
  }
  return installed.packages;
}

void carry_out(const Context& context, const InstallStore& store, const InstallPlan& plan, Run& run) {
  const Files& files = context.host.files;
  for (const Install& same : installs_in(files, plan.install.dir.parent())) {
    if (same.dir != plan.install.dir) continue;
    if (is_whole(files, same)) return;
    store.remove(same);
  }
  for (const std::string& line : plan_lines(plan.event(Action::planned))) context.progress(line + "\n");
  store.add(plan.install, [&](const InstallPlaces& places) { return fill(context, plan, places); });
  run.installs.push_back(plan.event(Action::installed));
}

Paths paths_of(const Kit& kit) {
  Paths paths = tool_files(kit);
  append(paths, map_to(kit.libraries, &Library::root));
  return paths;
}

bool uses(const Kit& kit, const Install& install) {
  return std::ranges::any_of(paths_of(kit), [&](const Path& path) { return path.is_within(install.dir); });
}

std::vector<Install> known_installs(const Host& host, const InstallOptions& options) {
  std::vector<Install> installs = installs_in(host.files, options.dir);
  const Path usual = resolve(host.files, default_install_dir(host));
  if (usual.is_absolute() && usual != options.dir) append(installs, installs_in(host.files, usual));
  return installs;
}

}  // namespace

bool install_missing(const Context& context, const Project& project, const InstallOptions& options,
                     const FailedTools& failed, Run& run) {
  const Host& host = context.host;
  const auto scan_again = [&] {
    const Findings earlier = run.evidence.inventory->problems();  // which an install may have cured
    std::erase_if(run.evidence.findings, [&](const Finding& one) { return has(earlier, one); });
    take_inventory(host, project.search_options(host.files, !project.config.overrides_record), run);
  };
  // Under `--save` the file does not bind, but one that cannot be rewritten should fail before the download.
  std::vector<PackageSet> saved = read_saved_packages(host, options.saved_file);
  if (options.saves) saved.clear();
  std::optional<InstallStore> store;
  bool has_changed = false;
  for (std::size_t index = 0; index < (failed.empty() ? project.config.kit_requests.size() : 1); ++index) {
    Inventory inventory = without(*run.evidence.inventory, failed);
    const Pairing pairing = project.pairing(host, inventory, index);  // it sees later changes to `inventory`
    if (shortfall_of(pairing) == Shortfall::none) continue;
    require_fit_machine(pairing, run);
    if (!store && !options.is_dry_run) {
      store.emplace(host, options.dir, context.progress);
      scan_again();  // another run may have installed it by now
      inventory = without(*run.evidence.inventory, failed);
      has_changed = shortfall_of(pairing) == Shortfall::none;
      if (has_changed) continue;
    }

    context.progress("Choosing packages");
    const auto plan = plan_install(pairing, options.dir, saved);
    if (!plan) continue;
    require_usable_dir(options.dir, plan->request);
    has_changed = true;
    run.add(plan->findings);
    if (store) {
      carry_out(context, *store, *plan, run);
      scan_again();
    } else if (std::ranges::none_of(run.installs,
                                    [&](const InstallEvent& one) { return one.install.dir == plan->install.dir; })) {
      run.installs.push_back(plan->event(Action::planned));
    }
  }
  return has_changed;
}

FailedTools tools_to_replace(const Host& host, const InstallOptions& options, const Run& run) {
  constexpr std::array of_tools{Code::build_failed, Code::tool_file_broken, Code::header_version_mismatch};
  const Requirements& wanted = run.config.wanted();
  FailedTools failed;
  for (const KitEvidence& kit : run.evidence.kits) {
    if (!kit.proof || backend_of(*kit.kit).install == nullptr) continue;
    const KitDecision decision = decide_kit(run.config, kit);
    const Finding* cause = first_error(decision.findings);
    if (cause == nullptr || decision.verdict != Verdict::failed || decision.rules_out_other_kits) return {};
    const Topic topic = facts_of(cause->code).topic;
    const auto is_used = [&](const Install& install) {
      return uses(*kit.kit, install) && is_whole(host.files, install);
    };
    if ((!has(of_tools, cause->code) && topic != Topic::installed && topic != Topic::pairing) ||
        std::ranges::any_of(known_installs(host, options), is_used))
      return {};
    const auto& toolkit = kit.kit->toolkit;
    if (toolkit && (!wanted.cuda || wanted.cuda->path.empty())) failed.toolkits.push_back(toolkit->root);
    // Only conda-forge has compilers, and only for Linux.
    const bool blames_toolkit = toolkit && contains(cause->message, toolkit->root.text() + "/");
    if (!blames_toolkit && (!wanted.compiler || wanted.compiler->path.empty()) && !host.is_windows() &&
        find_conda(host))
      failed.compilers.push_back(kit.kit->compiler.cxx);
  }
  return failed;
}

FileChanges plan_saving_packages(const Host& host, const InstallOptions& options, Run& run) {
  const auto is_used = [&](const Install& install) {
    return std::ranges::any_of(
        run.evidence.kits, [&](const KitEvidence& kit) { return kit.role != Role::listed && uses(*kit.kit, install); });
  };
  const auto sets = map_to(filtered(known_installs(host, options), is_used), &Install::packages);
  if (!sets.empty()) return {plan_saved_packages(host, options.saved_file, sets)};
  const bool has_earlier = !read_saved_packages(host, options.saved_file).empty();
  run.add({{Code::packages_outdated, "The kit has nothing that kitprobe installed, so no packages were saved.",
            has_earlier ? fmt::format("{} keeps its earlier ones, which are not this kit's", options.saved_file) : "",
            has_earlier
                ? "If the requirements now rule those out, remove the file, or save it on a machine that lacks the kit."
                : "`kitprobe lock` pins the versions of installed tools.",
            Severity::warning}});
  return {};
}

}  // namespace kitprobe
