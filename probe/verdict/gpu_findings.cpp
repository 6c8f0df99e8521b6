#include "probe/verdict/gpu_findings.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// Such as "GPUs 0, 1, 3".
std::string names_of(const std::vector<Gpu>& gpus) {
  const Strings numbers = map_to(gpus, [](const Gpu& gpu) { return std::to_string(gpu.ordinal.value_or(0)); });
  return (gpus.size() == 1 ? "GPU " : "GPUs ") + join(numbers, ", ");
}

bool has_passed(const ProofEvidence& proof, const Gpu& gpu) {
  const auto results = proof.on_gpus.find(gpu.ordinal.value_or(0));
  return results != proof.on_gpus.end() &&
         std::ranges::none_of(results->second, &Check::went_wrong, &CheckResult::check);
}

}  // namespace

Strings blame_cards(const ProofEvidence& proof, Findings& findings) {
  constexpr std::array of_unknown_cause{Code::wrong_result, Code::check_timeout, Code::check_crashed, Code::cuda_error};
  const std::vector<Gpu> gpus = proof.gpus.visible();
  Strings blamed;
  for (const Gpu& gpu : gpus) {
    const std::vector<Gpu> witnesses = filtered(
        gpus, [&](const Gpu& other) { return other.architecture() == gpu.architecture() && has_passed(proof, other); });
    for (Finding& finding : findings) {
      if (witnesses.empty() || !has(of_unknown_cause, finding.code) || !has(finding.gpus, gpu.uuid)) continue;
      add_once(blamed, gpu.uuid);
      finding.evidence += fmt::format("\n{} is {}", names_of({gpu}), gpu.identity());
      finding.fix =
          fmt::format("The same program passed on {}, so another kit will not help. Take the card out of service.",
                      names_of(witnesses));
    }
  }
  return blamed;
}

Findings check_free_gpus(const GpuChoice& choice, const ProofEvidence& proof) {
  const auto is_spared = [&](const Gpu& gpu) { return proof.spared_gpus.contains(gpu.ordinal.value_or(0)); };
  const std::vector<Gpu> spared = filtered(proof.gpus.visible(), is_spared);
  const std::vector<Gpu> free = filtered(proof.gpus.visible(), std::not_fn(is_spared));
  if (std::ssize(proof.gpus.visible()) < choice.least_free) {
    return {{Code::requirement_unmet, fmt::format("`--free-gpus` asks for {}.", choice.least_free),
             fmt::format("found {}", proof.gpus.visible().size()), "Use a machine with more GPUs, or ask for fewer."}};
  }
  if (spared.empty()) return {};
  if (free.empty() || std::ssize(free) < choice.least_free) {
    return {{Code::gpu_busy,
             free.empty()
                 ? "Every GPU is busy, so none was proved."
                 : fmt::format("{} GPUs must be free, and only {} can be used.", choice.least_free, free.size()),
             "in use: " + names_of(spared),
             choice.least_free > 0 ? "Wait longer with `--wait`, or ask for fewer." : "Wait for a job to end."}};
  }
  const std::string advice = fmt::format("To use only those that were: {}={}", proof.gpus.selector_variable,
                                         join(map_to(free, &Gpu::selector), ","));
  return {{Code::gpu_busy,
           fmt::format("{} {} left alone, and not proved.", names_of(spared), spared.size() == 1 ? "was" : "were"), "",
           choice.least_free > 0 ? advice : "", Severity::note}};
}

}  // namespace kitprobe
