// cuFFT: a batch of complex transforms, against the direct sum.

#include <cufft.h>

#include <cmath>

#include "cuda/device.cuh"
#include "libraries/gpu_check.h"

#define CUFFT_CALL(call) require_status((call), #call)

namespace suite {
namespace {

void require_status(cufftResult status, const char* call) {
  if (status == CUFFT_ALLOC_FAILED) require_success(cudaErrorMemoryAllocation, call);
  if (status != CUFFT_SUCCESS) fail("status %d from %s", static_cast<int>(status), call);
}

void transform() {
  constexpr int length = 3 * 5 * 7;
  constexpr int batch = 3;
  const auto signal = seeded<float>(2 * length * batch, 3, -1, 1);  // real and imaginary parts in turn
  const DeviceArray<float> input(signal);
  const DeviceArray<float> spectrum(signal.size());

  cufftHandle plan = 0;
  CUFFT_CALL(cufftPlan1d(&plan, length, CUFFT_C2C, batch));
  CUFFT_CALL(cufftExecC2C(plan, reinterpret_cast<cufftComplex*>(input.data()),
                          reinterpret_cast<cufftComplex*>(spectrum.data()), CUFFT_FORWARD));
  await_kernel();
  CUFFT_CALL(cufftDestroy(plan));

  // Results stay under 32, where a rounding is at most 1e-6, and each has been through a few dozen at most.
  expect_each(spectrum.download(), 5e-5, [&](std::size_t i) {
    constexpr double turn = 6.283185307179586;
    const std::size_t frequency = i / 2 % length;
    const float* samples = &signal[2 * ((i / 2) - frequency)];
    double sum = 0;
    for (std::size_t t = 0; t < length; ++t) {
      const double angle = -turn * static_cast<double>(frequency * t % length) / length;
      const double real = samples[2 * t];
      const double imaginary = samples[(2 * t) + 1];
      sum += i % 2 == 0 ? (real * std::cos(angle)) - (imaginary * std::sin(angle))
                        : (real * std::sin(angle)) + (imaginary * std::cos(angle));
    }
    return sum;
  });
}

}  // namespace

void check_library_on_gpu() {
  on_device<transform>();
}

}  // namespace suite
