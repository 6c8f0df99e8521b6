// Copies to and from every other visible GPU: through the host, and directly where the two can reach each other.

#include "cuda/device.cuh"
#include "features/feature_checks.h"

namespace suite {
namespace {

// Each copy has its own data and is read where it lands, so that two faults cannot cancel.
void copy_between(int from, int to, std::uint64_t seed) {
  constexpr unsigned size = 1000003;
  const auto values = seeded<int>(size, seed, 0, 2e9);
  CUDA_CALL(cudaSetDevice(from));
  const DeviceArray<int> source(values);
  await_kernel();
  CUDA_CALL(cudaSetDevice(to));
  const DeviceArray<int> target(size);
  await_kernel();

  CUDA_CALL(cudaMemcpyPeer(target.data(), to, source.data(), from, source.bytes()));
  await_kernel();

  const auto copied = target.download();
  for (unsigned i = 0; i < size; ++i) {
    if (copied[i] == values[i]) continue;
    fail("from GPU %d to GPU %d, element %u is %d, and should be %d", from, to, i, copied[i], values[i]);
  }
}

void check_direction(int from, int to, std::uint64_t seed) {
  copy_between(from, to, seed);
  int reachable = 0;
  CUDA_CALL(cudaDeviceCanAccessPeer(&reachable, to, from));
  if (reachable == 0) return;
  CUDA_CALL(cudaSetDevice(to));
  CUDA_CALL(cudaDeviceEnablePeerAccess(from, 0));
  copy_between(from, to, seed + 1);
  CUDA_CALL(cudaDeviceDisablePeerAccess(from));  // a GPU may have only eight peers at once
}

}  // namespace

void check_peer_copy() {
  int count = 0;
  CUDA_CALL(cudaGetDeviceCount(&count));
  if (count < 2) skip("only one GPU is visible");
  for (int other = 0; other < count; ++other) {
    if (other == device_ordinal()) continue;
    const std::uint64_t seed = 200 + (4 * other);
    check_direction(device_ordinal(), other, seed);
    check_direction(other, device_ordinal(), seed + 2);
  }
}

}  // namespace suite
