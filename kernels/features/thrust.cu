// Thrust's sort, with a comparison of our own.

#if !defined(SUITE_AMD) && __has_include(<thrust/sort.h>)
#define SUITE_HAS_THRUST
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <exception>
#endif

#include "cuda/device.cuh"
#include "features/feature_checks.h"

#ifdef SUITE_HAS_THRUST
namespace suite {
namespace {

struct Descending {
  __host__ __device__ bool operator()(int left, int right) const { return left > right; }
};

}  // namespace

void check_thrust() {
  constexpr unsigned size = 100003;
  constexpr int largest = 50000;
  const auto keys = seeded<int>(size, 104, 0, largest);
  const DeviceArray<int> sorted(keys);

  try {
    thrust::sort(thrust::device, sorted.data(), sorted.data() + size, Descending{});
  } catch (const std::exception& error) {
    await_kernel();  // a lost context must be reported as one
    fail("Thrust's sort threw: %s", error.what());
  }
  await_kernel();

  // A counting sort, which compares nothing.
  HostArray<unsigned> counts(largest + 1);
  for (unsigned i = 0; i < size; ++i) ++counts[keys[i]];
  HostArray<int> wanted(size);
  unsigned next = 0;
  for (int key = largest; key >= 0; --key) {
    for (unsigned copy = 0; copy < counts[key]; ++copy) wanted[next++] = key;
  }
  expect_each(sorted.download(), exactly, [&](std::size_t i) { return wanted[i]; });
}

}  // namespace suite
#else
void suite::check_thrust() {
#ifdef SUITE_AMD
  skip("it is written for NVIDIA's Thrust, and not for rocThrust");
#else
  skip("the toolkit has no Thrust headers");
#endif
}
#endif
