// Bags of 64-bit keys, hashed into the rows of a table and summed.

#include "cuda/device.cuh"
#include "operators/operators.h"
#include "operators/reference.h"

namespace suite::operators {
namespace {

constexpr unsigned rows = 1009;
constexpr unsigned width = 37;
constexpr unsigned bags = 401;
constexpr unsigned bag_size = 5;

__device__ unsigned row_of(std::uint64_t key) {
  unsigned hash = 0x811c9dc5U;
  for (int shift = 0; shift < 64; shift += 8) hash = (hash ^ static_cast<unsigned char>(key >> shift)) * 0x01000193U;
  return hash % rows;
}

__global__ void look_up(const float* table, const std::uint64_t* keys, float* out) {
  const unsigned i = global_thread();
  if (i >= bags * width) return;
  float sum = 0;
  for (unsigned k = 0; k < bag_size; ++k) sum += table[row_of(keys[i / width * bag_size + k]) * width + i % width];
  out[i] = sum;
}

}  // namespace

void check_embedding_hashed() {
  const auto table = seeded<float>(rows * width, 171, -1, 1);
  auto keys = seeded<std::uint64_t>(bags * bag_size, 172, 0, 0x1p53);
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] ^= keys[i] << 32U;  // a double fills only 53 bits
  const DeviceArray<float> device_table(table);
  const DeviceArray<std::uint64_t> device_keys(keys);
  const DeviceArray<float> out(bags * width);
  look_up<<<blocks_for(bags * width), block_size>>>(device_table.data(), device_keys.data(), out.data());
  await_kernel();

  HostArray<double> wanted(bags * width);
  for (std::size_t k = 0; k < keys.size(); ++k) {
    const std::size_t row = reference::fnv1a(keys[k], 8) % rows;
    for (unsigned column = 0; column < width; ++column)
      wanted[k / bag_size * width + column] += table[row * width + column];
  }
  // Four roundings of sums under 8: 2^-22 each.
  expect_each(out.download(), 0x1p-20, [&](std::size_t i) { return wanted[i]; });
}

}  // namespace suite::operators
