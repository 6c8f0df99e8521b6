// Device code that uses each C++ standard up to the one that this source is compiled as.

#include "cuda/device.cuh"
#include "features/feature_checks.h"
#include "harness/compiler_identity.h"

#if SUITE_STANDARD >= 202002L
#define SUITE_USES_20
#endif
// Compilers took up C++23 one feature at a time.
#if SUITE_STANDARD > 202002L && defined(__cpp_if_consteval)
#define SUITE_USES_23
#endif

namespace suite {
namespace {

struct Division {
  int quotient;
  int remainder;
};

template <auto factor, typename... Terms>
__device__ int scaled_sum(Terms... terms) {
  if constexpr (factor == 1) {
    return (terms + ...);
  } else {
    return factor * scaled_sum<1>(terms...);
  }
}

__device__ int with_17(int value) {
  const auto [quotient, remainder] = Division{value / 7, value % 7};
  return scaled_sum<3>(7 * quotient, remainder, 1);
}

#ifdef SUITE_USES_20
template <typename T>
concept Addable = requires(T value) { value + value; };

template <Addable T>
__device__ T with_20(T value) {
  const Division parts{.quotient = value, .remainder = 20};
  const auto add = []<typename U>(U left, U right) { return left + right; };
  return add(parts.quotient, parts.remainder);
}
#endif

#ifdef SUITE_USES_23
__device__ constexpr int with_23(int value) {
  if consteval {
    return 0;
  } else {
    return value + 23;
  }
}
#endif

__global__ void use_standards(const int* in, int* out, unsigned size, long* standard) {
  const unsigned i = global_thread();
  if (i >= size) return;
  if (i == 0) *standard = SUITE_STANDARD;
  out[i] = with_17(in[i]);
#ifdef SUITE_USES_20
  out[i] = with_20(out[i]);
#endif
#ifdef SUITE_USES_23
  out[i] = with_23(out[i]);
#endif
}

}  // namespace

void check_device_standard() {
  constexpr unsigned size = 10039;
  const auto x = seeded<int>(size, 108, -1e6, 1e6);
  const DeviceArray<int> device_x(x);
  const DeviceArray<int> y(size);
  const DeviceArray<long> standard(1);

  use_standards<<<blocks_for(size), block_size>>>(device_x.data(), y.data(), size, standard.data());
  await_kernel();

  const long on_gpu = standard.download()[0];
  const long on_host = SUITE_STANDARD;
  if (on_gpu != on_host) fail("device code is C++ of %ld, and the host code beside it of %ld", on_gpu, on_host);
  double added = 3;
#ifdef SUITE_USES_20
  added += 20;
#endif
#ifdef SUITE_USES_23
  added += 23;
#endif
  expect_each(y.download(), exactly, [&](std::size_t i) { return (3.0 * x[i]) + added; });
}

}  // namespace suite
