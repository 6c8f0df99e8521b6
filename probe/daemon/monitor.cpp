#include "probe/daemon/monitor.h"

#include <set>
#include <thread>

#include "probe/cache/cache.h"
#include "probe/report/formats.h"

namespace kitprobe {
namespace {

// An install writes many files. A scan waits for the writes to stop, up to a limit.
constexpr Seconds quiet_time{0.3};
constexpr Seconds longest_wait{2};
// A proof's wait is limited too, since a watched directory may hold a log that is written constantly.
constexpr Seconds longest_wait_before_proof{3};
// An install may continue in directories that are not watched yet, so more scans follow, at doubling intervals.
constexpr Seconds first_follow_up{1};
constexpr Seconds last_follow_up{16};
// A transient fault should not keep a machine out of service for a whole interval.
constexpr Seconds retry_after_failure{300};

template <typename TimePoint>
TimePoint later(TimePoint start, Seconds wait) {
  return start + std::chrono::duration_cast<typename TimePoint::duration>(wait);
}

// A scan that hangs, as on a dead network mount, misses changes. After this many timeouts the daemon is not ready.
constexpr int deadlines_for_a_scan = 10;

SnapshotPointer stuck_snapshot() {
  Run run{.details = DaemonDetails()};
  run.add({{Code::no_verdict, "A scan does not end, so the last proof may no longer hold.", "",
            "Look for a network mount that does not answer, or tools that hang."}});
  return std::make_shared<const Snapshot>(run, CmakeNeeds());
}

// Whether a proof failed only because another job was using a GPU.
bool only_met_busy_gpus(const Decision& decision) {
  return decision.exit != Exit::ok && std::ranges::all_of(decision.findings, [](const Finding& one) {
           return !one.is_error() || one.code == Code::gpu_busy || one.code == Code::gpu_exclusive;
         });
}

// A failed build does not list its inputs. Keep watching those of the previous proof, to notice a repair.
void keep_watching(const Files& files, const Paths& earlier_inputs, ProofRun& run) {
  std::set<Path> inputs(run.inputs.begin(), run.inputs.end());
  inputs.insert(earlier_inputs.begin(), earlier_inputs.end());
  run.inputs.assign(inputs.begin(), inputs.end());
  run.state_of_inputs = state_of(files, run.inputs);
}

}  // namespace

Snapshot::Snapshot(Run current, CmakeNeeds of_project)
    : run(std::move(current)), needs(std::move(of_project)), report(report_of("serve", run)), json(as_json(report)) {}

Monitor::Monitor(const Context& context, Invocation invocation, Schedule schedule,
                 std::function<void(const Snapshot&)> on_publish)
    : context_(context),
      invocation_(std::move(invocation)),
      schedule_(schedule),
      on_publish_(std::move(on_publish)),
      while_stuck_(stuck_snapshot()) {
  publish();
}

void Monitor::start() {
  std::thread([this] { keep_scanning(); }).detach();
  std::thread([this] { keep_proving(); }).detach();
  std::thread([this] { watcher_.run([this] { on_file_change(); }); }).detach();
}

SnapshotPointer Monitor::snapshot() const {
  const std::scoped_lock lock(snapshot_mutex_);
  return scan_overdue_at_ && Clock::now() > *scan_overdue_at_ ? while_stuck_ : snapshot_;
}

void Monitor::request_proof() {
  const std::scoped_lock lock(mutex_);
  if (is_proving_ || proof_is_due_) return;
  proof_is_due_ = true;
  publish();
  wake_.notify_all();
}

void Monitor::reload() {
  const std::scoped_lock lock(mutex_);
  next_scan_ = Clock::now();
  if (!first_unscanned_change_) first_unscanned_change_ = next_scan_;  // a running scan may miss the change
  proof_is_due_ = true;
  check_proof();
  publish();
  wake_.notify_all();
}

void Monitor::on_file_change() {
  const std::scoped_lock lock(mutex_);
  const auto now = Clock::now();
  if (!first_unscanned_change_) first_unscanned_change_ = now;
  next_scan_ = std::min(later(now, quiet_time), later(*first_unscanned_change_, longest_wait));
  follow_up_ = first_follow_up;
  const bool held = proof_ && proof_->invalid_because.empty();
  check_proof();
  if (held && proof_ && !proof_->invalid_because.empty()) publish();
  wake_.notify_all();
}

void Monitor::keep_scanning() {
  std::unique_lock lock(mutex_);
  follow_up_ = first_follow_up;  // nothing is watched during the first scan
  for (;;) {
    while (Clock::now() < next_scan_) wake_.wait_until(lock, next_scan_);
    first_unscanned_change_.reset();
    lock.unlock();
    Scan scan = scan_machine(context_, invocation_);
    lock.lock();
    const auto taken = Clock::now();  // a proof that falls due after this is not seen by take()
    take(std::move(scan));
    if (!first_unscanned_change_) {
      const bool follows_up = follow_up_ > Seconds(0) && follow_up_ <= last_follow_up;
      next_scan_ = later(Clock::now(), follows_up ? std::min(follow_up_, schedule_.poll) : schedule_.poll);
      follow_up_ *= follows_up ? 2 : 0;
      if (const auto due = next_periodic_proof(); due && *due > taken) next_scan_ = std::min(next_scan_, *due);
    }
    wake_.notify_all();
  }
}

void Monitor::keep_proving() {
  std::unique_lock lock(mutex_);
  for (Seconds rest{0};;) {
    wake_.wait(lock, [&] { return proof_is_due_ && scan_; });
    wake_.wait_for(lock, longest_wait_before_proof, [&] { return !first_unscanned_change_; });
    LastProof proof{.assumptions = scan_ ? scan_->assumptions : "", .outcome = scan_ ? scan_->outcome : ""};
    proof_is_due_ = false;
    is_postponed_ = false;
    is_proving_ = true;
    publish();
    lock.unlock();
    proof.result = prove_machine(context_, invocation_);
    lock.lock();
    is_proving_ = false;
    const bool inputs_changed = proof.result.inputs_changed;
    take(std::move(proof));
    wake_.notify_all();

    // A build that changes its own inputs would otherwise be run back to back for ever.
    if (inputs_changed) wake_.wait_for(lock, rest, [] { return false; });
    rest = inputs_changed ? std::min((2 * rest) + Seconds(1), retry_after_failure) : Seconds(0);
  }
}

void Monitor::take(Scan scan) {
  scan_ = std::move(scan);
  {
    const std::scoped_lock lock(snapshot_mutex_);
    scan_overdue_at_ = later(Clock::now(), schedule_.poll + (deadlines_for_a_scan * context_.host.deadline));
  }
  WatchedPaths watched_paths = scan_->watched_paths;
  if (proof_) watched_paths.paths.insert(proof_->result.inputs.begin(), proof_->result.inputs.end());
  watcher_.watch(watched_paths);
  check_proof();
  check_age();
  publish();
}

void Monitor::take(LastProof proof) {
  ++proofs_;
  proof.finished = Clock::now();
  const bool old_one_holds = proof_ && proof_->invalid_because.empty() && proof_->result.decision.exit == Exit::ok;
  if (old_one_holds && only_met_busy_gpus(proof.result.decision)) {  // a job took the GPU after the scan
    is_postponed_ = true;
    proof_->outcome = proof.outcome;
  } else {
    if (proof.result.inputs_changed) proof.invalid_because = "A file of the kit changed during its proof.";
    if (proof_ && first_error(proof.result.decision.findings) != nullptr) {
      keep_watching(context_.host.files, proof_->result.inputs, proof.result);
    }
    proof_ = std::move(proof);
    next_scan_ = Clock::now();  // the scan watches the new kit's files and schedules the next proof
  }
  check_proof();
  publish();
}

// An invalidated proof stays invalid even if the change is undone, since it is unknown what ran in between.
void Monitor::check_proof() {
  if (!proof_ || !scan_) return;
  std::string& reason = proof_->invalid_because;
  if (reason.empty() && proof_->assumptions != scan_->assumptions)
    reason = "The configuration, the driver or the GPUs have changed.";
  if (reason.empty() && state_of(context_.host.files, proof_->result.inputs) != proof_->result.state_of_inputs) {
    reason = "A file of the kit has changed.";
  }
  // A kit can be ruled out with no change to its files, as when its directory becomes writable by other users.
  const bool is_ruled_out =
      proof_->result.decision.exit == Exit::ok && !scan_->leaves_a_kit() && proof_->outcome != scan_->outcome;
  if (reason.empty() && is_ruled_out) reason = "The kit no longer meets the requirements.";
  if (!is_proving_ && (!reason.empty() || proof_->outcome != scan_->outcome)) proof_is_due_ = true;
}

std::optional<Monitor::Clock::time_point> Monitor::next_periodic_proof() const {
  if (!proof_ || schedule_.interval == Seconds(0)) return std::nullopt;
  const bool passed = proof_->result.decision.exit == Exit::ok;
  return later(proof_->finished, passed ? schedule_.interval : std::min(schedule_.interval, retry_after_failure));
}

// Called after a scan, which has just asked whether the GPU is in use.
void Monitor::check_age() {
  const auto due = next_periodic_proof();
  if (!due || Clock::now() < *due || is_proving_ || proof_is_due_) return;
  is_postponed_ = scan_ && scan_->gpu_is_in_use;
  proof_is_due_ = !is_postponed_;
}

// The last proof if it is still valid, or else the last scan.
Run Monitor::current_run() const {
  DaemonDetails state{.is_proving = is_proving_ || proof_is_due_, .is_postponed = is_postponed_, .proofs = proofs_};
  Run run = scan_ ? scan_->run : Run();
  if (proof_ && scan_ && proof_->invalid_because.empty()) {
    run = proof_->result.run;
    run.evidence.inventory = scan_->run.evidence.inventory;
    state.is_ready = !run.has_failed();
    state.proved_at = proof_->result.finished;
  } else if (!scan_ || scan_->leaves_a_kit()) {
    run.add({{Code::no_verdict, proof_ ? proof_->invalid_because : "The first proof has not ended yet.", "",
              "Wait for the proof, as with `kitprobe status --wait 600`."}});
  }
  run.details = state;
  return run;
}

void Monitor::publish() {
  const auto snapshot = std::make_shared<const Snapshot>(current_run(), scan_ ? scan_->needs : CmakeNeeds());
  {
    const std::scoped_lock lock(snapshot_mutex_);
    snapshot_ = snapshot;
  }
  on_publish_(*snapshot);
}

}  // namespace kitprobe
