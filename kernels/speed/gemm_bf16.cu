// A BF16 matrix product on the tensor cores of any GPU from sm_80, with mma.sync. Hopper has gemm_hopper.cu.

#include <cuda_bf16.h>

#include "speed/gemm_hopper.h"
#include "speed/multiply.h"
#include "speed/timing.cuh"

namespace suite {
namespace {

constexpr int tile = 128;
constexpr int threads = 256;

// Eight warps make 64 by 32 results each. A slab's rows hold 32 elements, as 16 words, and are padded apart in the
// banks.
__global__ void __launch_bounds__(threads) gemm(const uint4* a, const uint4* b, __nv_bfloat162* c, int size) {
#if __CUDA_ARCH__ >= 800
  constexpr int row_words = 20;
  __shared__ __align__(16) unsigned a_slab[tile][row_words];
  __shared__ __align__(16) unsigned b_slab[tile][row_words];
  const int group = threadIdx.x % 32 / 4;
  const int member = threadIdx.x % 4;
  const int row = (threadIdx.x / 128 * 64) + group;
  const int first_column = threadIdx.x / 32 % 4 * 32;
  float sums[4][4][4] = {};

  for (int k = 0; k < size / 8; k += 4) {
    for (int line = threadIdx.x / 4; line < tile; line += threads / 4) {
      *reinterpret_cast<uint4*>(&a_slab[line][member * 4]) =
          a[(((blockIdx.y * tile) + line) * (size / 8)) + k + member];
      *reinterpret_cast<uint4*>(&b_slab[line][member * 4]) =
          b[(((blockIdx.x * tile) + line) * (size / 8)) + k + member];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < 32; ++step) {
      const int word = (step / 16 * 8) + member;
      const unsigned* top = a_slab[row + (step / 4 % 4 * 16)];
      const unsigned* bottom = top + (8 * row_words);
      const unsigned* column = b_slab[first_column + (step % 4 * 8) + group];
      float* sum = sums[step / 4 % 4][step % 4];
      asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
          : "r"(top[word]), "r"(bottom[word]), "r"(top[word + 4]), "r"(bottom[word + 4]), "r"(column[word]),
            "r"(column[word + 4]));
    }
    __syncthreads();
  }

#pragma unroll
  for (int piece = 0; piece < 16; ++piece) {
    const float* sum = sums[piece / 4][piece % 4];
    __nv_bfloat162* out = c + (((blockIdx.y * tile) + row + (piece / 4 * 16)) * (size / 2)) +
                          (((blockIdx.x * tile) + first_column + (piece % 4 * 8)) / 2) + member;
    out[0] = __floats2bfloat162_rn(sum[0], sum[1]);
    out[8 * (size / 2)] = __floats2bfloat162_rn(sum[2], sum[3]);
  }
#endif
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
  gemm<<<dim3(size / tile, size / tile), threads>>>(static_cast<const uint4*>(a), static_cast<const uint4*>(b),
                                                    static_cast<__nv_bfloat162*>(c), size);
}

}  // namespace suite
