// Conversion to half precision, and a fused multiply-add in it.

#include "cuda/device.cuh"
#include "cuda/half.cuh"
#include "cuda/kernels.h"
#include "harness/half_precision.h"

namespace suite {
namespace {

__global__ void multiply_add(const float* x, const float* y, float* z, unsigned size) {
  const unsigned i = global_thread();
  if (i >= size) return;
  const __half a = __float2half_rn(x[i]);
  const __half b = __float2half_rn(y[i]);
#if defined(SUITE_AMD) || __CUDA_ARCH__ >= 530
  z[i] = __half2float(__hfma(a, b, a));
#else  // older GPUs can store halves, but not compute with them
  z[i] = __half2float(__float2half_rn(__half2float(a) * __half2float(b) + __half2float(a)));
#endif
}

}  // namespace

void check_fp16() {
  constexpr unsigned size = 20011;
  const auto x = seeded<float>(size, 6, 1, 2);
  const auto y = seeded<float>(size, 7, 1, 2);
  const DeviceArray<float> device_x(x);
  const DeviceArray<float> device_y(y);
  const DeviceArray<float> z(size);

  multiply_add<<<blocks_for(size), block_size>>>(device_x.data(), device_y.data(), z.data(), size);
  await_kernel();

  // For halves in [1, 2], a*b + a fits the 24 bits of a float, so either path rounds once, and must be exact.
  expect_each(z.download(), exactly, [&](std::size_t i) {
    const double a = round_to_half(static_cast<double>(x[i]));
    return round_to_half(a * round_to_half(static_cast<double>(y[i])) + a);
  });
}

}  // namespace suite
