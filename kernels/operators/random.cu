// Dropout and normal values. The generator counts, so the CPU can repeat every draw.

#include "cuda/device.cuh"
#include "harness/float_flags.h"
#include "operators/operators.h"
#include "operators/philox.cuh"
#include "operators/reference.h"

namespace suite::operators {
namespace {

constexpr std::uint64_t key = 0x0123456789abcdefU;

__device__ float uniform(std::uint64_t seed, unsigned index) {
  return static_cast<float>((philox_word(seed, index) >> 8) + 1) * 0x1p-24F;
}

__global__ void dropout(std::uint64_t seed, float keep, const float* x, float* y, unsigned size) {
  const unsigned i = global_thread();
  if (i < size) y[i] = uniform(seed, i) <= keep ? x[i] / keep : 0.0F;
}

__global__ void normal(std::uint64_t seed, float* out, unsigned size) {
  const unsigned i = global_thread();
  if (i >= size) return;
  const float radius = sqrtf(-2.0F * logf(uniform(seed, i & ~1U)));
  const float half_turns = 2.0F * uniform(seed, i | 1U);
  out[i] = radius * (i % 2 == 0 ? cospif(half_turns) : sinpif(half_turns));
}

double draw(std::size_t index) {
  return reference::uniform(reference::random_word(key, index));
}

}  // namespace

void check_dropout() {
  constexpr unsigned size = 50021;
  constexpr float keep = 0.7F;
  const auto x = seeded<float>(size, 141, 1, 2);  // never zero, so the output shows the whole mask
  const DeviceArray<float> device_x(x);
  const DeviceArray<float> y(size);
  dropout<<<blocks_for(size), block_size>>>(key, keep, device_x.data(), y.data(), size);
  await_kernel();
  // One division, of results under 4: two units in the last place allow for an approximate one.
  expect_each(y.download(), 0x1p-21,
              [&](std::size_t i) { return draw(i) > keep ? 0 : static_cast<double>(x[i]) / keep; });
}

void check_normal() {
  constexpr unsigned size = 50021;
  const DeviceArray<float> out(size);
  normal<<<blocks_for(size), block_size>>>(key, out.data(), size);
  await_kernel();
  // The draws are exact. Four operations each err by one unit in the last place at most: 2^-21 of a value under 8.
  // The fast logf errs by 2^-21 even where its value is near 0, and the square root of that is over 2^-11.
  const double tolerance = preset_flags().approximates_sine_and_logarithm ? 0x1p-10 : 0x1p-18;
  expect_each(out.download(), tolerance, [](std::size_t i) {
    const std::size_t pair = i - i % 2;
    return reference::box_muller(draw(pair), draw(pair + 1), i != pair);
  });
}

}  // namespace suite::operators
