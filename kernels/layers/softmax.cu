// Softmax along rows, of values whose exponentials overflow or underflow a float.

#include "layers/common.cuh"

namespace suite::layers {
namespace {

__global__ void softmax_rows(const float* x, float* y, int columns) {
  x += blockIdx.x * columns;
  y += blockIdx.x * columns;
  float peak = x[0];
  for (int i = threadIdx.x; i < columns; i += block_size) peak = fmaxf(peak, x[i]);
  peak = across_block(peak, Larger());
  float total = 0;
  for (int i = threadIdx.x; i < columns; i += block_size) total += expf(x[i] - peak);
  total = across_block(total, Add());
  for (int i = threadIdx.x; i < columns; i += block_size) y[i] = expf(x[i] - peak) / total;
}

void softmax_of(int columns, double low) {
  constexpr int rows = 11;
  const auto x = seeded<float>(rows * columns, 303, low, low + 12);
  const DeviceArray<float> device_x(x);
  const DeviceArray<float> y(x.size());

  softmax_rows<<<rows, block_size>>>(device_x.data(), y.data(), columns);
  await_kernel();

  // Logarithms are compared, so that the smallest probability counts as much as the largest.
  const auto got = y.download();
  HostArray<double> logarithms(got.size());
  for (std::size_t i = 0; i < got.size(); ++i) logarithms[i] = std::log(static_cast<double>(got[i]));
  double normalisers[rows];
  for (int row = 0; row < rows; ++row)
    normalisers[row] = log_sum_exp(columns, [&](int i) { return x[row * columns + i]; });
  // A fast exponential of -12 is off by 16 units of 2^-23, above and below the line; the sum and division add 11.
  expect_each(logarithms, 43 * 0x1p-23,
              [&](std::size_t i) { return static_cast<double>(x[i]) - normalisers[i / columns]; });
}

}  // namespace

void check_softmax() {
  softmax_of(1031, 100);
  softmax_of(19, -150);
}

}  // namespace suite::layers
