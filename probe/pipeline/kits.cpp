#include "probe/pipeline/kits.h"

#include "probe/install/requests.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"
#include "toolchains/kits/ids.h"
#include "toolchains/kits/missing_installs.h"

namespace kitprobe {
namespace {

// Inserts `added` after the kits that were tried, and removes an untried kit of the same name.
void put_behind_tried(std::vector<KitEvidence>& kits, KitEvidence added) {
  const auto is_untried = [](const KitEvidence& one) { return !one.proof && one.role == Role::listed; };
  std::erase_if(kits, [&](const KitEvidence& one) { return is_untried(one) && one.name == added.name; });
  const auto place = kits.empty() ? kits.end() : std::find_if(kits.begin() + 1, kits.end(), is_untried);
  kits.insert(place, std::move(added));
}

// What was only preferred must not fail a kit that works without it.
KitEvidence prove_without_preferences(const Context& context, const Project& project, const Inventory& inventory,
                                      const KitEvidence& failed, bool is_primary, const ProofOptions& options) {
  const KitDecision decision = decide_kit(project.config, failed);
  if (!failed.kit->follows_preferences || decision.is_acceptable() || decision.rules_out_other_kits) return failed;
  Pairing pairing = project.pairing(context.host, inventory, options.request_index);
  pairing.preferences.list.clear();
  Kit plain = pairing.pair_again(*failed.kit);
  plain.findings.push_back(
      general_finding(Code::project_need_unmet, first_error(decision.findings)->message)
          .saying(fmt::format("The kit fails with the preferred choices: {}.", versions_of(*failed.kit))));
  const KitEvidence again =
      prove(context, project, inventory, proof_target_for_kit(context.host, project, plain, is_primary), options);
  return decide_kit(project.config, again).is_acceptable() ? again : failed;
}

// report_of adds the command's own flags to this one.
Findings with_install_advice(const Pairing& pairing, Findings causes) {
  if (causes.empty() || requests_for(pairing, Repository::conda_forge, {}).list.empty()) return causes;
  for (Finding& cause : causes) {
    if (!contains(cause.fix, "`kitprobe install`"))
      cause.fix += " Or let `kitprobe install` get what is missing, without root.";
  }
  return causes;
}

}  // namespace

Findings why_no_kit(const Pairing& pairing, const std::vector<Kit>& kits) {
  return with_install_advice(pairing, pairing.why_no_kit(kits));
}

std::vector<KitEvidence> list_untried(const Host& host, std::vector<Kit> kits, bool with_fingerprints) {
  // The entries share the list, since copying thousands of kits would take as long as finding them.
  const auto all = std::make_shared<const std::vector<Kit>>(std::move(kits));
  return map_to(*all, [&](const Kit& kit) {
    return KitEvidence{.name = kit.name,
                       .kit = {all, &kit},
                       .fingerprint = with_fingerprints ? fingerprint_of(host.files, host.environment, kit) : ""};
  });
}

Findings why_best_is_unusable(const Pairing& pairing, const std::vector<Kit>& kits, bool advises_install) {
  Findings causes = pairing.why_no_kit(kits);
  if (causes.empty() && !pairing.wanted.wants_no_cuda()) causes = missing_installs(pairing, true);
  return advises_install ? with_install_advice(pairing, causes) : causes;
}

Findings cpu_only_warning(const Pairing& pairing) {
  if (!pairing.is_without_cuda() || pairing.wanted.wants_no_cuda()) return {};
  if (const auto unsupported = why_system_has_no_toolkit(pairing)) return {unsupported->as(Severity::note)};
  return {{Code::toolkit_missing, "No CUDA toolkit was found, so the kit builds C and C++ only.", "",
           "Install a toolkit, as with `kitprobe install`, and run setup again. Or pass `--cuda none`.",
           Severity::warning}};
}

KitEvidence try_kit(const Context& context, const Project& project, const Inventory& inventory, const Kit& kit,
                    bool is_primary, const std::optional<ProofOptions>& proof) {
  const ProofTarget target = proof_target_for_kit(context.host, project, kit, is_primary);
  if (proof) {
    const KitEvidence proved = prove(context, project, inventory, target, *proof);
    return prove_without_preferences(context, project, inventory, proved, is_primary, *proof);
  }
  KitEvidence evidence = untried(context.host, kit);
  evidence.generated = target.generated;
  return evidence;
}

void try_each_kit(const Context& context, const Project& project, std::size_t first,
                  const std::optional<ProofOptions>& proof, Run& run) {
  std::vector<KitEvidence*> kits;
  for (KitEvidence& kit : std::span(run.evidence.kits).subspan(first)) {
    if (!kit.kit->is_rejected()) kits.push_back(&kit);
  }
  // Half of a proof is CMake's configure step, on one core, so kits run side by side. Each gets its share of the
  // cores, and then splits its build into fewer parts, which is less work in all.
  constexpr unsigned least_cores_for_one_proof = 2;
  const unsigned at_once = std::clamp(context.host.jobs / least_cores_for_one_proof, 1U,
                                      static_cast<unsigned>(std::max<std::size_t>(kits.size(), 1)));
  Host host = context.host;
  host.jobs = std::min(host.jobs, (host.jobs / at_once) + least_cores_for_one_proof);
  const Context shared{host, context.cache, context.progress, context.files_for_unprivileged_user,
                       context.experiment_time};
  in_parallel(kits.size(), at_once, [&](std::size_t index) {
    *kits[index] = try_kit(shared, project, *run.evidence.inventory, *kits[index]->kit, false, proof);
  });
}

Findings why_further_requests_are_unmet(const Host& host, const Project& project, const Inventory& inventory) {
  Findings causes;
  for (std::size_t request_index = 1; request_index < project.config.kit_requests.size(); ++request_index) {
    const Pairing pairing = project.pairing(host, inventory, request_index);
    append(causes, why_best_is_unusable(pairing, pairing.all_kits()));
  }
  return causes;
}

void try_further_requests(const Context& context, const Project& project, std::optional<ProofOptions> proof, Run& run) {
  const Inventory& inventory = *run.evidence.inventory;
  for (std::size_t request_index = 1; request_index < project.config.kit_requests.size(); ++request_index) {
    const Pairing pairing = project.pairing(context.host, inventory, request_index);
    const std::vector<Kit> kits = pairing.all_kits();
    const Findings causes = why_best_is_unusable(pairing, kits);
    run.add(causes);
    if (!causes.empty()) continue;

    const auto is_taken = [&](const auto& is_like) {
      return std::ranges::any_of(run.evidence.kits, [&](const KitEvidence& one) {
        return one.role != Role::listed && one.kit && is_like(*one.kit);
      });
    };
    Kit kit = kits.front();
    if (is_taken([&](const Kit& other) { return id_of(other) == id_of(kit); })) continue;
    if (is_taken([&](const Kit& other) { return other.name == kit.name; })) kit.name += "-" + id_of(kit).substr(0, 4);
    if (proof) proof->request_index = request_index;
    KitEvidence tried = try_kit(context, project, inventory, kit, false, proof);
    tried.role = Role::required;
    tried.request_index = request_index;
    put_behind_tried(run.evidence.kits, std::move(tried));
  }
}

}  // namespace kitprobe
