// An FP32 matrix product with no tensor cores. A block makes 128 by 128 results, and each thread 8 by 8 of them.

#include "speed/multiply.h"

namespace suite {
namespace {

constexpr int tile = 128;
constexpr int depth = 16;
constexpr int threads = 256;
constexpr int loads = depth * tile / 4 / threads;

// In fours, as they are loaded.
using Slab = float4[depth][tile / 4];

__global__ void __launch_bounds__(threads, 2)
    gemm(const float4* __restrict__ a, const float4* __restrict__ b, float4* __restrict__ c, int size) {
  __shared__ Slab a_slabs[2];
  __shared__ Slab b_slabs[2];
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  const int stride = size / 4;
  a += (warp * stride) + (blockIdx.y * tile / 4) + lane;
  b += (warp * stride) + (blockIdx.x * tile / 4) + lane;

  // A warp makes 32 by 64 results. Its lanes read few distinct words of a slab, and those from different banks.
  const int row = (warp / 2 * 8) + (lane / 16 * 2) + (lane % 2);
  const int column = (warp % 2 * 16) + (lane / 2 % 8);
  float sums[8][8] = {};
  float4 next_a[loads];
  float4 next_b[loads];
  const auto fetch = [&] {
#pragma unroll
    for (int i = 0; i < loads; ++i, a += 8 * stride, b += 8 * stride) {
      next_a[i] = *a;
      next_b[i] = *b;
    }
  };
  const auto stash = [&](int side) {
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      a_slabs[side][warp + (8 * i)][lane] = next_a[i];
      b_slabs[side][warp + (8 * i)][lane] = next_b[i];
    }
    __syncthreads();
  };

  fetch();
  stash(0);
  for (int left = size / depth, side = 0; left > 0; --left, side ^= 1) {
    if (left > 1) fetch();
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      const float4 a0 = a_slabs[side][k][row];
      const float4 a1 = a_slabs[side][k][row + 4];
      const float4 b0 = b_slabs[side][k][column];
      const float4 b1 = b_slabs[side][k][column + 8];
      const float of_a[8] = {a0.x, a0.y, a0.z, a0.w, a1.x, a1.y, a1.z, a1.w};
      const float of_b[8] = {b0.x, b0.y, b0.z, b0.w, b1.x, b1.y, b1.z, b1.w};
#pragma unroll
      for (int i = 0; i < 8; ++i) {
#pragma unroll
        for (int j = 0; j < 8; ++j) sums[i][j] += of_a[i] * of_b[j];
      }
    }
    if (left > 1) stash(side ^ 1);
  }

#pragma unroll
  for (int i = 0; i < 8; ++i) {
    float4* out =
        c + (((blockIdx.y * tile) + (row * 4) + (i / 4 * 16) + (i % 4)) * stride) + (blockIdx.x * tile / 4) + column;
    out[0] = {sums[i][0], sums[i][1], sums[i][2], sums[i][3]};
    out[8] = {sums[i][4], sums[i][5], sums[i][6], sums[i][7]};
  }
}

}  // namespace

void multiply_fp32(const float* a, const float* b, float* c, int size) {
  gemm<<<dim3(size / tile, size / tile), threads>>>(
      reinterpret_cast<const float4*>(a), reinterpret_cast<const float4*>(b), reinterpret_cast<float4*>(c), size);
}

}  // namespace suite
