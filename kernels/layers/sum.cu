// A sum along the last axis of a tensor, and a mean along a middle one.

#include "layers/common.cuh"

namespace suite::layers {
namespace {

__global__ void sum_rows(const float* x, float* sums, int columns) {
  const float* row = x + blockIdx.x * columns;
  float total = 0;
  for (int i = threadIdx.x; i < columns; i += block_size) total += row[i];
  total = across_block(total, Add());
  if (threadIdx.x == 0) sums[blockIdx.x] = total;
}

// One warp to a result.
__global__ void average_middle(const float* x, float* means, int middle, int inner) {
  const float* first = x + blockIdx.x / inner * middle * inner + blockIdx.x % inner;
  float total = 0;
  for (int i = threadIdx.x; i < middle; i += warp_size) total += first[i * inner];
  total = across_warp(total, Add());
  if (threadIdx.x == 0) means[blockIdx.x] = total / middle;
}

void sum_rows_of(int columns) {
  constexpr int rows = 13;
  const auto x = whole_numbers(rows * columns, 301, 1, 500);
  const DeviceArray<float> device_x(x);
  const DeviceArray<float> sums(rows);

  sum_rows<<<rows, block_size>>>(device_x.data(), sums.data(), columns);
  await_kernel();

  // Whole numbers that add up to less than 2^24.
  expect_each(sums.download(), exactly,
              [&](std::size_t row) { return sum_of(columns, [&](int i) { return x[row * columns + i]; }); });
}

}  // namespace

void check_sum() {
  const int lengths[] = {1, 31, 257, 20011};
  for (const int columns : lengths) sum_rows_of(columns);
}

void check_mean() {
  constexpr int outer = 5;
  constexpr int middle = 1013;
  constexpr int inner = 37;
  const auto x = whole_numbers(outer * middle * inner, 302, 1, 100);
  const DeviceArray<float> device_x(x);
  const DeviceArray<float> means(outer * inner);

  average_middle<<<outer * inner, warp_size>>>(device_x.data(), means.data(), middle, inner);
  await_kernel();

  // The sum is exact. A fast division is off by two units in the last place, each 2^-18 for a mean below 64.
  expect_each(means.download(), 0x1p-17, [&](std::size_t at) {
    return mean_of(middle, [&](int i) { return x[(at / inner * middle + i) * inner + at % inner]; });
  });
}

}  // namespace suite::layers
