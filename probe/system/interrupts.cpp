#include <atomic>
#include <thread>
#include <vector>

#include "probe/system/this_process.h"
#include "toolchains/base/stopwatch.h"

namespace kitprobe {
namespace {

struct HandlerTable {
  std::recursive_mutex mutex;
  std::vector<const OnInterrupt*> living;
  std::optional<Seconds> patience;  // set while a ReportOnInterrupt exists
  std::atomic<bool> awaits_report = false;
  std::atomic<bool> has_reported = false;
};

// Never destroyed: an interrupt may come while the process exits.
HandlerTable& registry() {
  static auto* const one = new HandlerTable;
  return *one;
}

// A second interrupt does not cut this short, since timeout(1) and other wrappers deliver one interrupt twice.
void await_report() {
  auto lock = defer_interrupts();
  if (const auto patience = registry().patience) {
    registry().awaits_report = true;
    lock.unlock();
    for (const Stopwatch waited; !registry().has_reported && waited.seconds() < patience->count();)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace

std::unique_lock<std::recursive_mutex> defer_interrupts() {
  return std::unique_lock(registry().mutex);
}

OnInterrupt::OnInterrupt(std::function<void()> clean_up) : clean_up_(std::move(clean_up)) {
  const auto lock = defer_interrupts();
  registry().living.push_back(this);
}

OnInterrupt::~OnInterrupt() {
  const auto lock = defer_interrupts();
  std::erase(registry().living, this);
}

ReportOnInterrupt::ReportOnInterrupt(Seconds patience) {
  const auto lock = defer_interrupts();
  registry().patience = patience;
}

// Once an interrupt has come, any further one must wait for the report too.
ReportOnInterrupt::~ReportOnInterrupt() {
  const auto lock = defer_interrupts();
  if (!is_interrupted()) registry().patience.reset();
}

bool ReportOnInterrupt::is_interrupted() {
  return registry().awaits_report;
}

void yield_to_interrupt() {
  registry().has_reported = true;
  while (registry().awaits_report) std::this_thread::sleep_for(std::chrono::seconds(1));
}

void OnInterrupt::run_all() {
  await_report();
  registry().mutex.lock();
  for (auto left = registry().living.size(); left > 0; --left) registry().living[left - 1]->clean_up_();
}

}  // namespace kitprobe
