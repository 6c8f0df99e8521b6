// z = a*x + y, in a grid-stride loop.

#include "cuda/device.cuh"
#include "cuda/kernels.h"

namespace suite {
namespace {

__global__ void saxpy(float a, const float* x, const float* y, float* z, unsigned size) {
  for (unsigned i = global_thread(); i < size; i += gridDim.x * blockDim.x) z[i] = a * x[i] + y[i];
}

}  // namespace

void check_saxpy() {
  constexpr unsigned size = 200003;
  constexpr float a = 1.75F;
  const auto x = seeded<float>(size, 1, -1, 1);
  const auto y = seeded<float>(size, 2, -1, 1);
  const DeviceArray<float> device_x(x);
  const DeviceArray<float> device_y(y);
  const DeviceArray<float> z(size);

  saxpy<<<blocks_for(size / 3), block_size>>>(a, device_x.data(), device_y.data(), z.data(), size);
  await_kernel();

  // Two roundings at most, of values under 4: half a unit in the last place, 2^-23, each.
  expect_each(z.download(), 0x1p-22, [&](std::size_t i) {
    return static_cast<double>(a) * static_cast<double>(x[i]) + static_cast<double>(y[i]);
  });
}

}  // namespace suite
