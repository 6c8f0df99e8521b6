// A BF16 matrix product on the tensor cores of any GPU from sm_80, with mma.sync. Hopper has gemm_hopper.cu.
//
// A block makes one tile of the result, and each warp 64 by 64 of it. The inputs pass through a ring of slabs in shared
// memory. They are moved in chunks of 16 bytes, which hold eight elements.

#include <cuda_bf16.h>

#include "speed/ampere.cuh"
#include "speed/gemm_hopper.h"
#include "speed/multiply.h"
#include "speed/tile_order.cuh"
#include "speed/timing.cuh"

namespace suite {
namespace {

using namespace ampere;

constexpr int tile_rows = 128;
constexpr int tile_columns = 128;
constexpr int depth = 64;
constexpr int slab_count = 3;
constexpr int threads = 32 * (tile_rows / 64) * (tile_columns / 64);
constexpr int steps = depth / 16;

// A slab holds a line of A for each row of the tile, and then a line of B for each column.
constexpr int lines = tile_rows + tile_columns;
constexpr int line_chunks = depth / 8;
constexpr int slab_chunks = lines * line_chunks;
constexpr int shared_bytes = slab_count * slab_chunks * sizeof(uint4);
static_assert(shared_bytes <= 99 * 1024, "sm_86, sm_89 and sm_120 give a block no more");

using Tiles = TileOrder<tile_rows, tile_columns>;
using Sums = float4[4][8];

// What a warp multiplies in one step: four times 16 rows, and four times 16 columns.
struct Fragment {
  uint4 a[4];
  uint4 b[4];
};

// Where a chunk lies in a slab. Eight lines are read at once, so each keeps its chunks in other banks.
__device__ unsigned swizzled(unsigned line, unsigned chunk) {
  return (line * line_chunks) + (chunk ^ (line / (8 / line_chunks) % line_chunks));
}

// Starts one part of a slab's copies. `a` and `b` are the first chunks that this thread copies.
__device__ void copy_part(uint4* slab, int part, const uint4* a, const uint4* b, unsigned stride) {
  uint4* to = slab + swizzled(threadIdx.x / line_chunks, threadIdx.x % line_chunks);
#pragma unroll
  for (int line = 0; line < lines; line += threads / line_chunks) {
    if (line * (steps - 1) / lines != part) continue;
    start_copy(to + (line * line_chunks), line < tile_rows ? a + (line * stride) : b + ((line - tile_rows) * stride));
  }
}

__device__ Fragment read_fragment(const uint4* slab, int step, Corner warp) {
  const unsigned lane = threadIdx.x % 32;
  const uint4* a = slab + swizzled(warp.row + (lane % 16), (2 * step) + (lane / 16));
  const uint4* b = slab + swizzled(tile_rows + warp.column + (lane / 16 * 8) + (lane % 8), (2 * step) + (lane / 8 % 2));
  Fragment fragment;
#pragma unroll
  for (int i = 0; i < 4; ++i) fragment.a[i] = load_matrices(a + (i * 16 * line_chunks));
#pragma unroll
  for (int j = 0; j < 4; ++j) fragment.b[j] = load_matrices(b + (j * 16 * line_chunks));
  return fragment;
}

// Every other row goes backwards, so that each product shares an operand with the one before.
__device__ void accumulate(Sums& sums, const Fragment& fragment) {
#pragma unroll
  for (int i = 0; i < 4; ++i) {
#pragma unroll
    for (int n = 0; n < 8; ++n) {
      const int j = i % 2 == 0 ? n : 7 - n;
      const uint4 b = fragment.b[j / 2];
      multiply(sums[i][j], fragment.a[i], j % 2 == 0 ? uint2{b.x, b.y} : uint2{b.z, b.w});
    }
  }
}

// `to` is the warp's first result.
__device__ void store(const Sums& sums, __nv_bfloat162* to, unsigned stride) {
  to += (threadIdx.x % 32 / 4 * stride) + (threadIdx.x % 4);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      to[(i * 16 * stride) + (j * 4)] = __floats2bfloat162_rn(sums[i][j].x, sums[i][j].y);
      to[(((i * 16) + 8) * stride) + (j * 4)] = __floats2bfloat162_rn(sums[i][j].z, sums[i][j].w);
    }
  }
}

__global__ void __launch_bounds__(threads, 256 / threads)
    gemm(const uint4* a, const uint4* b, __nv_bfloat162* c, unsigned size) {
  extern __shared__ __align__(128) uint4 ring[];
  const Corner corner = Tiles::corner(blockIdx.x, size);
  const Corner warp{threadIdx.x / 32 / (tile_columns / 64) * 64, threadIdx.x / 32 % (tile_columns / 64) * 64};
  const unsigned stride = size / 8;
  a += ((corner.row + (threadIdx.x / line_chunks)) * stride) + (threadIdx.x % line_chunks);
  b += ((corner.column + (threadIdx.x / line_chunks)) * stride) + (threadIdx.x % line_chunks);

  // Past the last slab this copies the first ones again, which costs less than a condition on every copy.
  const auto fetch = [&](unsigned n, unsigned slot, int part) {
    const unsigned chunk = (n * line_chunks) & (stride - 1);
    copy_part(ring + (slot * slab_chunks), part, a + chunk, b + chunk, stride);
  };
#pragma unroll
  for (int n = 0; n < slab_count - 1; ++n) {
#pragma unroll
    for (int part = 0; part < steps - 1; ++part) fetch(n, n, part);
    commit_copies();
  }
  await_copies<slab_count - 2>();
  __syncthreads();

  // Each fragment is read one step before it is multiplied. The copies into the free slot are spread over the steps, so
  // that they never hold up the tensor cores for long.
  Sums sums = {};
  Fragment fragment = read_fragment(ring, 0, warp);
#pragma unroll 1
  for (unsigned n = 0, slot = 0, free_slot = slab_count - 1; n < size / depth; ++n) {
#pragma unroll
    for (int step = 1; step < steps; ++step) {
      const Fragment next = read_fragment(ring + (slot * slab_chunks), step, warp);
      fetch(n + slab_count - 1, free_slot, step - 1);
      accumulate(sums, fragment);
      fragment = next;
    }
    commit_copies();
    await_copies<slab_count - 2>();
    __syncthreads();
    free_slot = slot;
    slot = slot == slab_count - 1 ? 0 : slot + 1;
    const Fragment next = read_fragment(ring + (slot * slab_chunks), 0, warp);
    accumulate(sums, fragment);
    fragment = next;
  }
  await_copies<0>();
  store(sums, c + ((corner.row + warp.row) * (size / 2)) + ((corner.column + warp.column) / 2), size / 2);
}

}  // namespace

const char* why_no_bf16() {
  const int major = device_attribute(cudaDevAttrComputeCapabilityMajor);
  if (major < 8) return "this GPU has no tensor cores for BF16";
#ifdef SUITE_HAS_HOPPER
  if (major == 9) return nullptr;
#endif
  cudaFuncAttributes built{};
  CUDA_CALL(cudaFuncGetAttributes(&built, gemm));
  return built.ptxVersion < 80 ? "the kit builds for no architecture from sm_80 that this GPU can run" : nullptr;
}

void multiply_bf16(const void* a, const void* b, void* c, int size) {
#ifdef SUITE_HAS_HOPPER
  if (device_attribute(cudaDevAttrComputeCapabilityMajor) == 9) return multiply_on_hopper(a, b, c, size);
#endif
  CUDA_CALL(cudaFuncSetAttribute(gemm, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  gemm<<<Tiles::count(size), threads, shared_bytes>>>(static_cast<const uint4*>(a), static_cast<const uint4*>(b),
                                                      static_cast<__nv_bfloat162*>(c), size);
}

}  // namespace suite
