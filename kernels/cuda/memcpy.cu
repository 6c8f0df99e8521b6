// Copies in each direction. A kernel stands at the far end of each, since a round trip alone would pass with two
// copies that were wrong in opposite ways.

#include "cuda/device.cuh"
#include "cuda/kernels.h"

namespace suite {
namespace {

constexpr unsigned words = 250007;

__host__ __device__ unsigned pattern(unsigned index) {
  return index * 2654435761U + 12345U;
}

__global__ void write_pattern(unsigned* data) {
  const unsigned i = global_thread();
  if (i < words) data[i] = pattern(i);
}

__global__ void mark_pattern(const unsigned* data, unsigned char* matches) {
  const unsigned i = global_thread();
  if (i < words) matches[i] = data[i] == pattern(i) ? 1 : 0;
}

void expect_pattern_on_device(const DeviceArray<unsigned>& data) {
  const DeviceArray<unsigned char> matches(words);
  mark_pattern<<<blocks_for(words), block_size>>>(data.data(), matches.data());
  await_kernel();
  expect_each(matches.download(), exactly, [](std::size_t) { return 1; });
}

void fill_on_device(const DeviceArray<unsigned>& data) {
  write_pattern<<<blocks_for(words), block_size>>>(data.data());
  await_kernel();
}

}  // namespace

void check_memcpy_to_device() {
  HostArray<unsigned> values(words);
  for (unsigned i = 0; i < words; ++i) values[i] = pattern(i);
  expect_pattern_on_device(DeviceArray<unsigned>(values));
}

void check_memcpy_to_host() {
  const DeviceArray<unsigned> data(words);
  fill_on_device(data);
  expect_each(data.download(), exactly, [](std::size_t i) { return pattern(static_cast<unsigned>(i)); });
}

void check_memcpy_on_device() {
  const DeviceArray<unsigned> source(words);
  const DeviceArray<unsigned> target(words);
  fill_on_device(source);
  CUDA_CALL(cudaMemcpy(target.data(), source.data(), source.bytes(), cudaMemcpyDeviceToDevice));
  expect_pattern_on_device(target);
}

}  // namespace suite
