#include <vector>

#include "probe/system/this_process.h"

namespace kitprobe {
namespace {

struct Registry {
  std::recursive_mutex mutex;
  std::vector<const OnInterrupt*> living;
};

// Never destroyed: an interrupt may come while the process exits.
Registry& registry() {
  static auto* const one = new Registry;
  return *one;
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

void OnInterrupt::run_all() {
  registry().mutex.lock();
  for (auto left = registry().living.size(); left > 0; --left) registry().living[left - 1]->clean_up_();
}

}  // namespace kitprobe
