#include "probe/daemon/monitor.h"

#include <thread>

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

// A scan that hangs, as on a dead network mount, misses changes. After this many timeouts the daemon is not ready.
constexpr int deadlines_for_a_scan = 10;

SnapshotPointer stuck_snapshot() {
  Run run{.details = DaemonDetails()};
  run.add({{Code::no_verdict, "A scan is stuck, so the last proof may be out of date.", "",
            "Look for a network mount that does not answer, or tools that hang."}});
  return std::make_shared<const Snapshot>(run, CmakeNeeds());
}

}  // namespace

Snapshot::Snapshot(Run current, CmakeNeeds of_project)
    : run(std::move(current)), needs(std::move(of_project)), report(report_of("serve", run)), json(as_json(report)) {}

Monitor::Monitor(const Context& context, ProofRequest request, Schedule schedule, StateDir state_dir,
                 std::function<void(const Snapshot&)> on_publish)
    : context_(context),
      request_(std::move(request)),
      schedule_(schedule),
      on_publish_(std::move(on_publish)),
      state_dir_(std::move(state_dir)),
      state_(context.host.files, schedule, state_dir_.files()),
      while_stuck_(stuck_snapshot()) {
  publish();
}

void Monitor::start() {
  std::thread([this] { keep_scanning(); }).detach();
  std::thread([this] { keep_proving(); }).detach();
  std::thread([this] { keep_listening(); }).detach();
  std::thread([this] { watcher_.run([this] { on_file_change(); }); }).detach();
}

SnapshotPointer Monitor::snapshot() const {
  const std::scoped_lock lock(snapshot_mutex_);
  return scan_overdue_at_ && Clock::now() > *scan_overdue_at_ ? while_stuck_ : snapshot_;
}

void Monitor::request_proof() {
  const std::scoped_lock lock(mutex_);
  if (state_.is_proving_all()) return;
  state_.request_proof();
  publish();
}

std::uint64_t Monitor::request_fresh_proof() {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t count = state_.request_proof();
  publish();
  return count;
}

std::uint64_t Monitor::clear_faults() {
  const std::scoped_lock lock(mutex_);
  state_.clear_faults(std::chrono::system_clock::now());
  scan_at_once();
  publish();
  return state_.request_proof();
}

void Monitor::reload() {
  const std::scoped_lock lock(mutex_);
  scan_at_once();
  state_.request_proof();
  state_.check_proof();
  publish();
}

void Monitor::scan_at_once() {
  next_scan_ = Clock::now();
  if (!first_unscanned_change_) first_unscanned_change_ = next_scan_;  // a running scan may miss the change
}

void Monitor::on_file_change() {
  const std::scoped_lock lock(mutex_);
  const auto now = Clock::now();
  if (!first_unscanned_change_) first_unscanned_change_ = now;
  next_scan_ = std::min(later(now, quiet_time), later(*first_unscanned_change_, longest_wait));
  follow_up_ = first_follow_up;
  if (state_.check_proof()) publish();
  wake_.notify_all();
}

void Monitor::on_gpu_event(const Finding& event) {
  const std::scoped_lock lock(mutex_);
  if (state_.take_event(event, std::chrono::system_clock::now())) publish();
}

void Monitor::keep_scanning() {
  std::unique_lock lock(mutex_);
  follow_up_ = first_follow_up;  // nothing is watched during the first scan
  for (;;) {
    while (Clock::now() < next_scan_) wake_.wait_until(lock, next_scan_);
    first_unscanned_change_.reset();
    next_scan_ = Clock::time_point::max();  // a proof that ends meanwhile asks for another scan
    lock.unlock();
    Scan scan = scan_machine(context_, request_);
    lock.lock();
    take(std::move(scan));
  }
}

void Monitor::take(Scan scan) {
  const WallTime now = std::chrono::system_clock::now();
  WatchedPaths watched_paths = scan.watched_paths;
  state_.take_scan(std::move(scan), now);
  {
    const std::scoped_lock lock(snapshot_mutex_);
    scan_overdue_at_ = later(Clock::now(), schedule_.poll + (deadlines_for_a_scan * context_.host.deadline));
  }
  for (const Path& input : state_.inputs()) watched_paths.paths.insert(input);
  watcher_.watch(watched_paths);
  state_.check_proof();  // an input may have changed before it was watched
  publish();
  if (first_unscanned_change_) return;

  const bool follows_up = follow_up_ > Seconds(0) && follow_up_ <= last_follow_up;
  Seconds wait = follows_up ? std::min(follow_up_, schedule_.poll) : schedule_.poll;
  follow_up_ *= follows_up ? 2 : 0;
  if (const auto due = state_.next_due(now)) wait = std::min<Seconds>(wait, *due - now);
  next_scan_ = std::min(next_scan_, later(Clock::now(), wait));
}

void Monitor::keep_proving() {
  std::unique_lock lock(mutex_);
  for (Seconds rest{0};;) {
    wake_.wait(lock, [&] { return state_.can_begin_proof(); });
    wake_.wait_for(lock, longest_wait_before_proof, [&] { return !first_unscanned_change_; });
    const Strings spared = state_.begin_proof(std::chrono::system_clock::now());
    publish();
    lock.unlock();
    ProofRun proof = prove_machine(context_, request_, spared, std::bind_front(&Monitor::on_gpu_event, this));
    lock.lock();
    state_.end_proof(std::move(proof), std::chrono::system_clock::now());
    next_scan_ = Clock::now();  // the scan watches the new kit's files and schedules the next proof
    publish();

    // A proof that is void as it ends, as when a build changes its own inputs, would otherwise run back to back.
    const bool is_void = !state_.has_valid_proof();
    if (is_void) wake_.wait_for(lock, rest, [] { return false; });
    rest = is_void ? std::min((2 * rest) + Seconds(1), retry_after_failure) : Seconds(0);
  }
}

// A process that listens keeps the driver from resetting a GPU, so there is none while a fault waits for that.
bool Monitor::should_listen() const {
  const auto& scan = state_.scan();
  return scan && !scan->gpus.visible().empty() && !state_.has_latched_fault();
}

void Monitor::keep_listening() {
  std::unique_lock lock(mutex_);
  for (;;) {
    wake_.wait(lock, [&] { return should_listen(); });
    const auto& scan = state_.scan();
    const GpuSurvey survey = scan ? scan->gpus : GpuSurvey();
    heard_gpus_ = map_to(survey.visible(), &Gpu::uuid);
    stops_listening_ = false;
    lock.unlock();
    listen_to_driver(context_, survey, std::bind_front(&Monitor::on_gpu_event, this),
                     [this] { return stops_listening_.load(); });
    lock.lock();
    if (stops_listening_) continue;
    // The driver has no events, or has failed, which the next scan will tell.
    wake_.wait_for(lock, schedule_.poll, [] { return false; });
  }
}

void Monitor::publish() {
  Run run = state_.current_run();
  run.add(state_dir_.update(state_.files_to_save(std::get<DaemonDetails>(run.details).is_ready)));
  const auto& scan = state_.scan();
  const auto snapshot = std::make_shared<const Snapshot>(std::move(run), scan ? scan->needs : CmakeNeeds());
  {
    const std::scoped_lock lock(snapshot_mutex_);
    snapshot_ = snapshot;
  }
  on_publish_(*snapshot);
  if (!should_listen() || (scan && heard_gpus_ != map_to(scan->gpus.visible(), &Gpu::uuid))) stops_listening_ = true;
  wake_.notify_all();
}

}  // namespace kitprobe
