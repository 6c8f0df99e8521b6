// cuRAND: Philox's bits against the host generator's, and normal numbers by their moments.

#include <curand.h>

#include <cmath>

#include "cuda/device.cuh"
#include "libraries/gpu_check.h"

#define CURAND_CALL(call) require_status((call), #call)

namespace suite {
namespace {

constexpr unsigned long long seed = 4;

void require_status(curandStatus_t status, const char* call) {
  if (status == CURAND_STATUS_ALLOCATION_FAILED) require_success(cudaErrorMemoryAllocation, call);
  if (status != CURAND_STATUS_SUCCESS) fail("status %d from %s", static_cast<int>(status), call);
}

// Only the bits are the same on both sides: normal numbers go through each side's own logarithm and sine.
void expect_bits_of_host_generator(const HostArray<unsigned>& bits) {
  HostArray<unsigned> wanted(bits.size());
  curandGenerator_t host = nullptr;
  CURAND_CALL(curandCreateGeneratorHost(&host, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  CURAND_CALL(curandSetPseudoRandomGeneratorSeed(host, seed));
  CURAND_CALL(curandGenerate(host, wanted.data(), wanted.size()));
  CURAND_CALL(curandDestroyGenerator(host));
  expect_each(bits, exactly, [&](std::size_t i) { return wanted[i]; });
}

void expect_normal_moments(const HostArray<float>& values, double mean, double deviation) {
  constexpr double moments[] = {1, 0, 1, 0, 3, 0, 15, 0, 105};  // of the standard normal, from order 0
  const auto count = static_cast<double>(values.size());
  for (int order = 1; order <= 4; ++order) {
    double sum = 0;
    for (std::size_t i = 0; i < values.size(); ++i) sum += std::pow((values[i] - mean) / deviation, order);
    // Five standard errors: a sound generator is further off for about one seed in a million.
    const double tolerance = 5 * std::sqrt((moments[2 * order] - (moments[order] * moments[order])) / count);
    const bool close = std::fabs((sum / count) - moments[order]) <= tolerance;
    if (!close) fail("moment %d is %.6g, and should be %g", order, sum / count, moments[order]);
  }
}

void generate() {
  constexpr std::size_t count = 50021;
  constexpr float mean = 0.5F;
  constexpr float deviation = 2;
  const DeviceArray<unsigned> bits(count);
  const DeviceArray<float> normals(2 * count);  // cuRAND makes them in pairs

  curandGenerator_t generator = nullptr;
  CURAND_CALL(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  CURAND_CALL(curandSetPseudoRandomGeneratorSeed(generator, seed));
  CURAND_CALL(curandGenerate(generator, bits.data(), count));
  CURAND_CALL(curandGenerateNormal(generator, normals.data(), 2 * count, mean, deviation));
  await_kernel();
  CURAND_CALL(curandDestroyGenerator(generator));

  expect_bits_of_host_generator(bits.download());
  expect_normal_moments(normals.download(), mean, deviation);
}

}  // namespace

void check_library_on_gpu() {
  on_device<generate>();
}

}  // namespace suite
