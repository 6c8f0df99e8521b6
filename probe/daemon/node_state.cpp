// The life of a proof: when it begins, what it replaces, and for how long it stands.
#include "probe/daemon/node_state.h"

#include <utility>

#include "probe/cache/cache.h"

namespace kitprobe {
namespace {

constexpr const char* proof_file = "proof.json";
constexpr std::chrono::hours life_of_warning{1};

bool is_only_busy(const Run& run) {
  const Findings errors = filtered(decide(run.config, run.evidence).findings, &Finding::is_error);
  return !errors.empty() && std::ranges::all_of(errors, [](const Finding& one) { return one.code == Code::gpu_busy; });
}

// A failed build does not list its inputs. Keep watching those of the previous proof, to notice a repair.
void keep_watching(const Files& files, const Paths& earlier_inputs, ProofRun& run) {
  std::set<Path> inputs(run.inputs.begin(), run.inputs.end());
  inputs.insert(earlier_inputs.begin(), earlier_inputs.end());
  run.inputs.assign(inputs.begin(), inputs.end());
  run.state_of_inputs = state_of(files, run.inputs);
}

void take_health_from(const GpuSurvey& now, ProofEvidence& proof) {
  for (Gpu& gpu : proof.gpus.gpus) {
    const auto same = std::ranges::find(now.gpus, gpu.uuid, &Gpu::uuid);
    if (same == now.gpus.end() || !same->ordinal) continue;
    gpu.health = same->health;
    std::erase_if(gpu.health_under_load,
                  [&](const Finding& one) { return has(map_to(gpu.health, &Finding::code), one.code); });
  }
}

}  // namespace

NodeState::NodeState(const Files& files, Schedule schedule, const StateFiles& saved)
    : files_(files),
      schedule_(schedule),
      faults_(fault_log_in(saved)),
      saved_proof_(saved.contains(proof_file) ? saved.at(proof_file) : "") {}

void NodeState::take_scan(Scan scan, WallTime now) {
  const WallTime started = scan.started;
  // The second condition is for a clock that has gone back.
  if (started >= awaits_scan_since_ || now < awaits_scan_since_) awaits_scan_since_.reset();
  latch_lost_gpus(scan, now);
  if (!saved_proof_.empty()) proof_ = restore_proof(std::exchange(saved_proof_, ""), scan);
  scan_ = std::move(scan);
  std::erase_if(warnings_, [&](const HistoryEntry& one) { return now - one.time > life_of_warning; });
  check_proof();
  latch_faults(current_run(), started, now);
  release_gpus();
  record_new_errors(now);
  check_ages(now);
}

// An invalidated proof stays invalid even if the change is undone, since it is unknown what ran in between.
bool NodeState::check_proof() {
  if (!proof_ || !scan_) return false;
  std::string& reason = proof_->invalid_because;
  const bool was_valid = reason.empty();
  if (reason.empty() && proof_->assumptions != scan_->assumptions)
    reason = "The configuration, the driver or the GPUs have changed.";
  if (reason.empty() && state_of(files_, proof_->result.inputs) != proof_->result.state_of_inputs)
    reason = "A file of the kit has changed.";
  // A kit can be ruled out with no change to its files, as when its directory becomes writable by other users.
  const bool has_other_installs = proof_->outcome != scan_->outcome;
  if (reason.empty() && has_other_installs && !scan_->leaves_a_kit() && !proof_->result.run.has_failed())
    reason = "The kit no longer meets the requirements.";
  if (!running_ && (!reason.empty() || has_other_installs)) request_proof();
  return was_valid && !reason.empty();
}

std::uint64_t NodeState::request_proof() {
  is_proof_due_ = proves_all_ = true;
  return proofs_ + (running_ ? 2 : 1);
}

bool NodeState::can_begin_proof() const {
  return is_proof_due_ && scan_ && !awaits_scan_since_;
}

void NodeState::end_proof(ProofRun result, WallTime now) {
  StandingProof proof = std::exchange(running_, std::nullopt).value_or(StandingProof());
  proof.result = std::move(result);
  ++proofs_;
  for (const std::string& uuid : planned_) {
    found_busy_.erase(uuid);
    if (proof.has_spared(uuid)) found_busy_[uuid] = now;
  }
  if (proof.result.inputs_changed) proof.invalid_because = "A file of the kit changed during its proof.";
  if (proof.result.gpus && proof.result.gpus != map_to(gpus(), &Gpu::uuid)) {
    proof.invalid_because = "The GPUs have changed.";
    awaits_scan_since_ = now;
  }
  const bool inputs_are_same = proof_ && state_of(files_, proof_->result.inputs) == proof_->result.state_of_inputs;
  StandingProof* earlier =
      proof_ && has_valid_proof() && inputs_are_same && proof_->assumptions == proof.assumptions ? &*proof_ : nullptr;
  proof.complete_from(earlier);
  latch_faults(proof.result.run, proof.result.started, now);

  if (earlier != nullptr && !earlier->result.run.has_failed() && is_only_busy(proof.result.run)) {
    earlier->outcome = proof.outcome;  // another kit is the best now, and has to wait for a free GPU
  } else {
    if (proof_ && proof.result.run.has_failed()) keep_watching(files_, proof_->result.inputs, proof.result);
    proof_ = std::move(proof);
  }
  check_proof();
  release_gpus();
  record_new_errors(now);
}

Run NodeState::current_run() const {
  Run run = scan_ ? scan_->run : Run{.details = DaemonDetails()};
  DaemonDetails state = std::get<DaemonDetails>(run.details);
  if (proof_ && scan_ && has_valid_proof()) {
    run = proof_->result.run;
    run.evidence.inventory = scan_->run.evidence.inventory;
    change_proofs(run, [&](const KitEvidence&, ProofEvidence& proof) { take_health_from(scan_->gpus, proof); });
    state.proved_at = proof_->result.finished;
    for (const auto& [uuid, time] : proof_->checked_at) state.proved_at = std::min(*state.proved_at, time);
  }
  add_faults(run);
  // A fault that is known already says more than that a proof is awaited.
  if (!has_valid_proof() && (!scan_ || scan_->leaves_a_kit()) && !(faults_.has_any_fault() && run.has_failed())) {
    run.add({{Code::no_verdict, proof_ ? proof_->invalid_because : "The first proof has not ended yet.", "",
              "Wait for the proof, as with `kitprobe status --wait 600`."}});
  }
  const Decision decision = decide(run.config, run.evidence);
  state.is_ready = has_valid_proof() && decision.exit == Exit::ok;
  state.is_proving = running_ || is_proof_due_;
  state.is_postponed = is_postponed_;
  state.proofs = proofs_;
  state.gpus = statuses(decision.findings);
  state.history = faults_.history;
  state.failures = faults_.failures;
  run.details = state;
  return run;
}

StateFiles NodeState::files_to_save(bool is_ready) const {
  StateFiles files = files_of(faults_);
  if (!saved_proof_.empty()) files[proof_file] = saved_proof_;
  if (is_ready && proof_) files[proof_file] = saved_text_of(*proof_);
  return files;
}

}  // namespace kitprobe
