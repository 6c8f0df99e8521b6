// One wgmma on integers, an instruction that only sm_90a has.

#include "features/architecture.cuh"
#include "features/feature_checks.h"

namespace suite {

#ifdef SUITE_HAS_HOPPER
namespace {

// The instruction fixes the shape.
constexpr unsigned rows = 64;
constexpr unsigned columns = 8;
constexpr unsigned depth = 32;
constexpr unsigned warpgroup = 128;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
// Copies a matrix into tiles of 8 rows by 16 bytes, and returns the descriptor of that layout.
__device__ std::uint64_t stage(const signed char* matrix, signed char* tiles, unsigned height) {
  for (unsigned i = threadIdx.x; i < height * depth; i += warpgroup) {
    const unsigned row = i / depth;
    const unsigned k = i % depth;
    tiles[row / 8 * 256 + k / 16 * 128 + row % 8 * 16 + k % 16] = matrix[i];
  }
  const std::uint64_t address = __cvta_generic_to_shared(tiles) & 0x3ffffU;
  return address / 16 | std::uint64_t{128 / 16} << 16U | std::uint64_t{256 / 16} << 32U;
}
#endif

// c = a*b^T. Built for any other architecture, it leaves the poison in place.
__global__ void multiply(const signed char* a, const signed char* b, int* c) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  __shared__ __align__(128) signed char tiles_a[rows * depth];
  __shared__ __align__(128) signed char tiles_b[columns * depth];
  const std::uint64_t layout_a = stage(a, tiles_a, rows);
  const std::uint64_t layout_b = stage(b, tiles_b, columns);
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();

  int sums[4] = {};
  asm volatile(
      "{\n"
      ".reg .pred accumulate;\n"
      "setp.ne.b32 accumulate, 1, 0;\n"
      "wgmma.fence.sync.aligned;\n"
      "wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {%0, %1, %2, %3}, %4, %5, accumulate;\n"
      "wgmma.commit_group.sync.aligned;\n"
      "wgmma.wait_group.sync.aligned 0;\n"
      "}"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "l"(layout_a), "l"(layout_b)
      : "memory");

  const unsigned lane = threadIdx.x % 32;
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned row = threadIdx.x / 32 * 16 + i / 2 * 8 + lane / 4;
    c[row * columns + lane % 4 * 2 + i % 2] = sums[i];
  }
#endif
}

}  // namespace

void check_sm90a() {
  if (gpu_architecture() != 90) skip("this GPU is not sm_90");
  const auto a = seeded<signed char>(rows * depth, 109, -127, 127);
  const auto b = seeded<signed char>(columns * depth, 110, -127, 127);
  const DeviceArray<signed char> device_a(a);
  const DeviceArray<signed char> device_b(b);
  const DeviceArray<int> c(rows * columns);

  multiply<<<1, warpgroup>>>(device_a.data(), device_b.data(), c.data());
  await_kernel();

  expect_each(c.download(), exactly, [&](std::size_t i) {
    long long sum = 0;
    for (unsigned k = 0; k < depth; ++k) sum += a[(i / columns * depth) + k] * b[(i % columns * depth) + k];
    return sum;
  });
}
#else
void check_sm90a() {
#if defined(SUITE_AMD)
  skip("only NVIDIA's GPUs have sm_90a");
#elif defined(SUITE_DEVICE_CLANG)
  skip("sm_90a needs CUDA 12, clang 18, and a kit that lists machine code for sm_90");
#else
  skip("sm_90a needs CUDA 12, and a kit that lists machine code for sm_90");
#endif
}
#endif

}  // namespace suite
