// The way between the host and the GPU: copies of pinned memory, and the cost of a launch.

#include <cstring>

#include "speed/speed.h"
#include "speed/timing.cuh"

namespace suite {
namespace {

constexpr std::size_t words = std::size_t{1} << 24U;
constexpr std::size_t bytes = words * sizeof(unsigned);

struct Pinned {
  Pinned() { CUDA_CALL(cudaMallocHost(&data, bytes)); }
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned() { static_cast<void>(cudaFreeHost(data)); }

  unsigned* data = nullptr;
};

double transfer_rate(void* to, const void* from, cudaMemcpyKind direction) {
  return 1e-9 * bytes / median_seconds([&] { CUDA_CALL(cudaMemcpyAsync(to, from, bytes, direction)); });
}

__global__ void count(unsigned* launches) {
  ++*launches;
}

}  // namespace

void check_host_to_device() {
  const auto values = seeded<unsigned>(words, 21, 0, 4e9);
  const Pinned pinned;
  std::memcpy(pinned.data, values.data(), bytes);
  const DeviceArray<unsigned> on_device(words);
  const double rate = transfer_rate(on_device.data(), pinned.data, cudaMemcpyHostToDevice);
  expect_each(on_device.download(), exactly, [&](std::size_t i) { return values[i]; });
  report_rate(rate, "GB/s");
}

void check_device_to_host() {
  const auto values = seeded<unsigned>(words, 22, 0, 4e9);
  const DeviceArray<unsigned> on_device(values);
  const Pinned pinned;
  std::memset(pinned.data, 0xff, bytes);
  const double rate = transfer_rate(pinned.data, on_device.data(), cudaMemcpyDeviceToHost);
  expect_each(values, exactly, [&](std::size_t i) { return pinned.data[i]; });
  report_rate(rate, "GB/s");
}

// The time from one tiny kernel to the next, in a stream that is kept full.
void check_launch_latency() {
  constexpr unsigned in_a_run = 200;
  const DeviceArray<unsigned> counted(HostArray<unsigned>(1));
  unsigned launches = 0;
  const double seconds = median_seconds([&] {
    for (unsigned i = 0; i < in_a_run; ++i, ++launches) count<<<1, 1>>>(counted.data());
  });
  expect_each(counted.download(), exactly, [&](std::size_t) { return launches; });
  report_rate(1e6 * seconds / in_a_run, "us");
}

}  // namespace suite
