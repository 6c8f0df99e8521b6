// CUB's prefix sum, over enough tiles that blocks must hand their sums on.

#if !defined(SUITE_AMD) && __has_include(<cub/device/device_scan.cuh>)
#define SUITE_HAS_CUB
#include <cub/device/device_scan.cuh>
#endif

#include "cuda/device.cuh"
#include "features/feature_checks.h"

#ifdef SUITE_HAS_CUB
void suite::check_cub() {
  constexpr int size = 300007;
  const auto x = seeded<int>(size, 105, -1000, 1000);
  const DeviceArray<int> device_x(x);
  const DeviceArray<int> sums(size);

  std::size_t bytes = 0;
  const auto scan = [&](void* scratch) {
    CUDA_CALL(cub::DeviceScan::ExclusiveSum(scratch, bytes, device_x.data(), sums.data(), size));
  };
  scan(nullptr);  // only sizes the scratch memory
  const DeviceArray<unsigned char> scratch(bytes);
  scan(scratch.data());
  await_kernel();

  HostArray<long long> wanted(size);
  for (int i = 1; i < size; ++i) wanted[i] = wanted[i - 1] + x[i - 1];
  expect_each(sums.download(), exactly, [&](std::size_t i) { return wanted[i]; });
}
#else
void suite::check_cub() {
#ifdef SUITE_AMD
  skip("it is written for NVIDIA's CUB, and not for hipCUB");
#else
  skip("the toolkit has no CUB headers");
#endif
}
#endif
