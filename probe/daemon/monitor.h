// Decides when the daemon scans and proves, and whether its last proof is still valid.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

#include "probe/daemon/inspection.h"

namespace kitprobe {

struct Schedule {
  Seconds interval{3600};  // between proofs; zero for none
  Seconds poll{60};        // between scans when no file changes
};

// Its threads run until the process ends.
class Monitor {
 public:
  // `on_publish` is called with each new snapshot, one at a time, and at least once in each poll.
  Monitor(const Context& context, Invocation invocation, Schedule schedule,
          std::function<void(const Snapshot&)> on_publish);

  void start();

  // These three are safe to call from any thread, and return at once.
  SnapshotPointer snapshot() const;
  // Does nothing if a proof is already running or due.
  void request_proof();
  void reload();

 private:
  using Clock = std::chrono::steady_clock;

  struct LastProof {
    ProofRun result;
    std::string assumptions;
    std::string outcome;
    Clock::time_point finished;
    std::string invalid_because;  // empty while the proof is valid
  };

  [[noreturn]] void keep_scanning();
  [[noreturn]] void keep_proving();
  void on_file_change();

  // These need `mutex_`.
  void take(Scan scan);
  void take(LastProof proof);
  void check_proof();
  void check_age();
  std::optional<Clock::time_point> next_periodic_proof() const;
  Run current_run() const;
  void publish();

  const Context& context_;
  const Invocation invocation_;
  const Schedule schedule_;
  const std::function<void(const Snapshot&)> on_publish_;
  Watcher watcher_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::optional<Scan> scan_;
  std::optional<LastProof> proof_;
  Clock::time_point next_scan_;
  std::optional<Clock::time_point> first_unscanned_change_;
  Seconds follow_up_{0};
  bool proof_is_due_ = true;
  bool is_proving_ = false;
  bool is_postponed_ = false;
  std::uint64_t proofs_ = 0;

  mutable std::mutex snapshot_mutex_;  // separate, so that no query waits for a slow file system
  SnapshotPointer snapshot_;
  SnapshotPointer while_stuck_;
  std::optional<Clock::time_point> scan_overdue_at_;
};

}  // namespace kitprobe
