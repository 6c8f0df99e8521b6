// A sum through warp shuffles, shared-memory atomics and global atomics. Integers make it exact in any order, so a
// single lost update shows.

#include "cuda/device.cuh"
#include "cuda/kernels.h"

namespace suite {
namespace {

__global__ void sum(const unsigned* values, unsigned size, unsigned long long* total) {
  __shared__ unsigned block_total;
  if (threadIdx.x == 0) block_total = 0;
  __syncthreads();

  const unsigned i = global_thread();
  unsigned warp_total = i < size ? values[i] : 0;
  for (unsigned distance = 16; distance > 0; distance /= 2) warp_total += shuffle_down(warp_total, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(&block_total, warp_total);
  __syncthreads();

  if (threadIdx.x == 0) atomicAdd(total, static_cast<unsigned long long>(block_total));
}

}  // namespace

void check_reduce_atomic() {
  constexpr unsigned size = 300007;
  const auto values = seeded<unsigned>(size, 3, 1, 1e6);  // a block's sum fits 32 bits; the total does not
  const DeviceArray<unsigned> device_values(values);
  const DeviceArray<unsigned long long> total(HostArray<unsigned long long>(1));

  sum<<<blocks_for(size), block_size>>>(device_values.data(), size, total.data());
  await_kernel();

  unsigned long long reference = 0;
  for (unsigned i = 0; i < size; ++i) reference += values[i];
  expect_each(total.download(), exactly, [&](std::size_t) { return reference; });
}

}  // namespace suite
