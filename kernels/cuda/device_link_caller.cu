// A kernel that calls a function, and reads a variable, of another source file.

#include "cuda/device.cuh"
#include "cuda/device_link.cuh"
#include "cuda/kernels.h"

namespace suite {
namespace {

__global__ void call_across_files(unsigned* results, unsigned size) {
  const unsigned i = global_thread();
  if (i < size) results[i] = linked_square(i) + linked_offset;
}

}  // namespace

void check_device_link() {
  constexpr unsigned size = 1021;
  const DeviceArray<unsigned> results(size);
  call_across_files<<<blocks_for(size), block_size>>>(results.data(), size);
  await_kernel();
  expect_each(results.download(), exactly, [](std::size_t i) { return i * i + 41; });
}

}  // namespace suite
