// Batch normalisation as in training: each channel by the mean and variance of the images.

#include "layers/common.cuh"

namespace suite::layers {
namespace {

constexpr int images = 5;
constexpr int channels = 7;
constexpr int pixels = 13 * 17;
constexpr int count = images * pixels;
constexpr float epsilon = 1e-3F;  // large enough that leaving it out shows

// One block to a channel.
__global__ void normalise_channels(const float* x, const float* scale, const float* shift, float* y) {
  const int channel = blockIdx.x;
  const auto at = [channel](int i) { return (i / pixels * channels + channel) * pixels + i % pixels; };
  float total = 0;
  for (int i = threadIdx.x; i < count; i += block_size) total += x[at(i)];
  const float mean = across_block(total, Add()) / count;
  float squares = 0;
  for (int i = threadIdx.x; i < count; i += block_size) squares += (x[at(i)] - mean) * (x[at(i)] - mean);
  const float variance = across_block(squares, Add()) / count;
  const float gain = scale[channel] * rsqrtf(variance + epsilon);
  for (int i = threadIdx.x; i < count; i += block_size) y[at(i)] = (x[at(i)] - mean) * gain + shift[channel];
}

}  // namespace

void check_batch_norm() {
  const auto x = seeded<float>(channels * count, 304, 9, 11);
  const auto scale = seeded<float>(channels, 305, 0.5, 1.5);
  const auto shift = seeded<float>(channels, 306, -1, 1);
  const DeviceArray<float> device_x(x);
  const DeviceArray<float> device_scale(scale);
  const DeviceArray<float> device_shift(shift);
  const DeviceArray<float> y(x.size());

  normalise_channels<<<channels, block_size>>>(device_x.data(), device_scale.data(), device_shift.data(), y.data());
  await_kernel();

  Moments moments[channels];
  for (int c = 0; c < channels; ++c) {
    moments[c] = moments_of(count, [&](int i) { return x[(i % images * channels + c) * pixels + i / images]; });
  }
  // The mean, near 10, goes through 20 roundings of 2^-24, and the gain is below 3.
  expect_each(y.download(), 4e-5, [&](std::size_t i) {
    const std::size_t c = i / pixels % channels;
    return normalise(x[i], moments[c], epsilon) * scale[c] + shift[c];
  });
}

}  // namespace suite::layers
