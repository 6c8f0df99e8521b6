// One step of the Adam optimizer, in place.

#include "cuda/device.cuh"
#include "harness/float_flags.h"
#include "operators/operators.h"
#include "operators/reference.h"

namespace suite::operators {
namespace {

struct Settings {
  float rate, beta1, beta2, epsilon;
  int step;
};

__global__ void adam(Settings s, const float* gradient, float* weight, float* mean, float* variance, unsigned size) {
  const unsigned i = global_thread();
  if (i >= size) return;
  const float g = gradient[i];
  mean[i] = s.beta1 * mean[i] + (1 - s.beta1) * g;
  variance[i] = s.beta2 * variance[i] + (1 - s.beta2) * g * g;
  const float bias1 = 1 - powf(s.beta1, static_cast<float>(s.step));
  const float bias2 = 1 - powf(s.beta2, static_cast<float>(s.step));
  weight[i] -= s.rate / bias1 * mean[i] / (sqrtf(variance[i] / bias2) + s.epsilon);
}

}  // namespace

void check_adam() {
  constexpr unsigned size = 30011;
  constexpr Settings s = {0.05F, 0.9F, 0.95F, 0.01F, 7};  // an epsilon large enough to show in the result
  const auto gradient = seeded<float>(size, 131, -1, 1);
  const auto weight = seeded<float>(size, 132, -1, 1);
  const auto mean = seeded<float>(size, 133, -1, 1);
  const auto variance = seeded<float>(size, 134, 0.1, 1);
  const DeviceArray<float> device_gradient(gradient);
  const DeviceArray<float> device_weight(weight);
  const DeviceArray<float> device_mean(mean);
  const DeviceArray<float> device_variance(variance);
  adam<<<blocks_for(size), block_size>>>(s, device_gradient.data(), device_weight.data(), device_mean.data(),
                                         device_variance.data(), size);
  await_kernel();

  const auto wanted = [&](std::size_t i) {
    return reference::adam({s.rate, s.beta1, s.beta2, s.epsilon, s.step}, {weight[i], mean[i], variance[i]},
                           gradient[i]);
  };
  // Four roundings at most, of values up to 1.
  expect_each(device_mean.download(), 0x1p-22, [&](std::size_t i) { return wanted(i).mean; });
  expect_each(device_variance.download(), 0x1p-22, [&](std::size_t i) { return wanted(i).variance; });
  // The update is under 1/4 and, with powf's error, right to 2^-19 of itself; then comes one rounding. The fast
  // powf loses two bits more.
  expect_each(device_weight.download(), preset_flags().fast_math ? 0x1p-18 : 0x1p-20,
              [&](std::size_t i) { return wanted(i).weight; });
}

}  // namespace suite::operators
