#include "toolchains/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace kitprobe {

void in_parallel(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_work = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < std::min<std::size_t>(count, jobs); ++i) {
    others.push_back(std::async(std::launch::async, take_work));
  }
  take_work();
  for (auto& other : others) other.get();
}

}  // namespace kitprobe
