// Which errors the daemon latches, and how they show.
#include "probe/daemon/node_state.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

// Heat and links may recover, so they hold only while the driver reports them.
bool is_lasting(Code code) {
  constexpr std::array passing{Code::gpu_throttled, Code::nvlink_down, Code::pcie_degraded};
  return code == Code::wrong_result || code == Code::check_timeout || (has(health_codes, code) && !has(passing, code));
}

KnownGpu known_gpu(const Gpu& gpu) {
  return {gpu.uuid, gpu.ordinal.value_or(0), gpu.pci_address};
}

bool is_error_of(const Finding& finding, const std::string& uuid) {
  return finding.is_error() && has(finding.gpus, uuid);
}

// Repartitioning changes a GPU's UUID, and so does replacing it, but neither changes its address. A virtual machine may
// get other addresses too, so GPUs are missing only if there are fewer.
std::vector<KnownGpu> missing_from(const GpuSurvey& survey, const std::vector<KnownGpu>& known) {
  // One lost GPU can keep the runtime from starting, and so from showing any.
  const std::vector<Gpu> found = survey.lost && !survey.fault ? survey.visible() : survey.gpus;
  if (found.size() >= known.size()) return {};
  return filtered(known, [&](const KnownGpu& gpu) {
    return std::ranges::none_of(found, [&](const Gpu& one) {
      return one.uuid == gpu.uuid || (!gpu.pci_address.empty() && one.pci_address == gpu.pci_address);
    });
  });
}

}  // namespace

void NodeState::latch_faults(const Run& run, WallTime started, WallTime now) {
  Decision decision = decide(run.config, run.evidence);
  // What the driver said before the faults were cleared may be from before the repair. The next scan asks again.
  if (started < cleared_at_ && cleared_at_ <= now)
    std::erase_if(decision.findings, [](const Finding& one) { return has(health_codes, one.code); });
  Strings blamed;
  for (const KitDecision& kit : decision.kits) append(blamed, kit.blamed_gpus);
  for (const Gpu& gpu : gpus()) {
    for (const Finding& finding : decision.findings) {
      if (is_error_of(finding, gpu.uuid) && (is_lasting(finding.code) || has(blamed, gpu.uuid)))
        faults_.latch(known_gpu(gpu), finding, now);
    }
  }
}

void NodeState::latch_lost_gpus(const Scan& scan, WallTime now) {
  const GpuSurvey& survey = scan.gpus;
  if (!survey.lost && (survey.fault || survey.gpus.empty())) return;  // the driver tells nothing of any GPU
  for (const KnownGpu& gone : missing_from(survey, faults_.listed_gpus)) {
    const Gpu gpu{.uuid = gone.uuid, .ordinal = gone.number, .pci_address = gone.pci_address};
    if (!has(scan.run.config.severities.allow, Code::gpu_lost))
      faults_.latch(gone, gpu.finding(Code::gpu_lost, "no longer answers"), now);
  }
  if (!survey.fault) faults_.listed_gpus = map_to(survey.visible(), known_gpu);
}

bool NodeState::take_event(const Finding& event, WallTime now) {
  const std::vector<Gpu> known = gpus();
  const Gpu* gpu = first_where(known, [&](const Gpu& one) { return has(event.gpus, one.uuid); });
  if (!scan_ || gpu == nullptr || !is_lasting(event.code)) return false;
  const Finding weighed = weigh_health(scan_->run.config.severities, {event}).front();
  if (weighed.is_error()) {
    faults_.latch(known_gpu(*gpu), weighed, now);
    return true;
  }
  // An Xid can come many times a second.
  if (has(map_to(warnings_, &HistoryEntry::finding), weighed) || warnings_.size() >= FaultLog::longest_history)
    return false;
  warnings_.push_back({now, weighed});
  faults_.record(weighed, now);
  return true;
}

void NodeState::clear_faults(WallTime now) {
  for (const LatchedGpu& latched : faults_.latched) {
    if (proof_) proof_->forget(latched.gpu.uuid);
  }
  faults_.clear(now);
  warnings_.clear();
  awaits_scan_since_ = cleared_at_ = now;
  request_proof();
}

// Drops the faults that kitprobe.json allows, and each cleared GPU that has since passed its checks.
void NodeState::release_gpus() {
  if (!scan_ || awaits_scan_since_) return;
  const Findings errors = errors_of_proof();
  const std::vector<Code>& allowed = scan_->run.config.severities.allow;
  for (LatchedGpu& latched : faults_.latched)
    std::erase_if(latched.faults, [&](const Finding& one) { return has(allowed, one.code); });
  std::erase_if(faults_.latched, [&](const LatchedGpu& latched) {
    const std::string& uuid = latched.gpu.uuid;
    const bool has_passed = proof_ && has_valid_proof() && proof_->checked_at.contains(uuid) &&
                            std::ranges::none_of(errors, [&](const Finding& one) { return is_error_of(one, uuid); });
    return latched.faults.empty() && has_passed;
  });
}

// A latched fault entered the history when it was latched. Any other error does when it first shows.
void NodeState::record_new_errors(WallTime now) {
  if (!has_valid_proof() || awaits_scan_since_) return;
  const Run run = current_run();
  std::set<std::string> holding;
  for (const Finding& error : filtered(decide(run.config, run.evidence).findings, &Finding::is_error)) {
    const bool is_latched = std::ranges::any_of(faults_.latched, [&](const LatchedGpu& one) {
      return has(map_to(one.faults, &Finding::code), error.code) &&
             (error.gpus.empty() || has(error.gpus, one.gpu.uuid));
    });
    if (is_latched || error.code == Code::no_verdict || error.code == Code::gpu_busy) continue;
    if (holding.insert(error.message).second && !recorded_errors_.contains(error.message)) faults_.record(error, now);
  }
  recorded_errors_ = holding;
}

void NodeState::add_faults(Run& run) const {
  if (!run.config.kit_requests.empty() && scan_ && scan_->gpus.vendor == nullptr && scan_->leaves_a_kit())
    return;  // the GPU mode is off
  run.add(map_to(warnings_, &HistoryEntry::finding));
  if (faults_.latched.empty()) return;
  const Findings shown = decide(run.config, run.evidence).findings;
  Findings faults;
  for (const auto& [gpu, of_gpu] : faults_.latched) {
    const auto is_shown = [&, &uuid = gpu.uuid](const Finding& fault) {
      return std::ranges::any_of(shown,
                                 [&](const Finding& one) { return one.code == fault.code && is_error_of(one, uuid); });
    };
    append(faults, filtered(of_gpu, std::not_fn(is_shown)));
    if (of_gpu.empty() && has_valid_proof() && proof_ && proof_->has_spared(gpu.uuid) && !faults_.has_any_fault()) {
      run.add({{Code::no_verdict, fmt::format("GPU {} has not been proved since its faults were cleared.", gpu.number),
                "", "It is proved as soon as it is free. `kitprobe status --wait 600` waits for that."}});
    }
  }
  run.add(faults);
  // With the faults among their GPUs' health too, no kit is called proven.
  change_proofs(run, [&](const KitEvidence&, ProofEvidence& proof) {
    for (Gpu& gpu : proof.gpus.gpus)
      append(gpu.health, filtered(faults, [&](const Finding& one) { return has(one.gpus, gpu.uuid); }));
  });
  if (faults_.has_any_fault()) run.add({general_finding(Code::fault_latched, "")});
}

std::vector<GpuStatus> NodeState::statuses(const Findings& findings) const {
  std::vector<GpuStatus> all;
  for (const Gpu& gpu : gpus()) {
    GpuStatus& status = all.emplace_back(GpuStatus{known_gpu(gpu)});
    status.is_busy = has_job(gpu) || found_busy_.contains(gpu.uuid);
    if (proof_ && has_valid_proof() && proof_->checked_at.contains(gpu.uuid))
      status.proved_at = proof_->checked_at.at(gpu.uuid);
  }
  for (const auto& [gpu, faults] : faults_.latched) {
    if (!faults.empty() && !has(map_to(all, &GpuStatus::uuid), gpu.uuid))
      all.emplace_back(GpuStatus{gpu}).is_listed = false;
  }
  for (GpuStatus& status : all) {
    status.is_latched = faults_.has_fault(status.uuid);
    for (const Finding& finding : findings) {
      if (is_error_of(finding, status.uuid)) add_once(status.errors, finding.code);
    }
  }
  return all;
}

}  // namespace kitprobe
