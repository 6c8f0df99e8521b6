// A BF16 matrix product for sm_90a. One block stays on each multiprocessor and works through tiles of 128 by 256. In
// it, one thread keeps a ring of slabs filled through the copy engine, and two groups of four warps multiply them.

#include <cuda_bf16.h>

#include "speed/gemm_hopper.h"
#include "speed/hopper.cuh"
#include "speed/timing.cuh"

namespace suite {
namespace {

using namespace hopper;

constexpr int tile_rows = 128;
constexpr int tile_columns = 256;
constexpr int depth = 64;
constexpr unsigned line_bytes = depth * sizeof(__nv_bfloat16);
constexpr unsigned slab_bytes = (tile_rows + tile_columns) * line_bytes;
constexpr unsigned slabs = 4;
constexpr unsigned alignment = 1024;
constexpr unsigned shared_bytes = (slabs * slab_bytes) + alignment + (2 * slabs * 8);
constexpr int threads = 3 * 128;

// A place in the ring, with its two barriers.
struct Ring {
  unsigned start;
  unsigned index = 0;
  unsigned phase = 0;

  __device__ unsigned a() const { return start + (index * slab_bytes); }
  __device__ unsigned b() const { return a() + (tile_rows * line_bytes); }
  __device__ unsigned filled() const { return start + (slabs * slab_bytes) + (index * 16); }
  __device__ unsigned emptied() const { return filled() + 8; }
  __device__ void advance() {
    index = (index + 1) % slabs;
    phase ^= index == 0;
  }
};

// Tiles that run at the same time lie in a near square, so that they share their inputs in the cache.
__device__ int2 corner_of(int tile, int size) {
  constexpr int band = 16;
  const int in_band = band * (size / tile_columns);
  return {((tile / in_band * band) + (tile % band)) * tile_rows, tile % in_band / band * tile_columns};
}

__device__ int tile_count(int size) {
  return (size / tile_rows) * (size / tile_columns);
}

__device__ void fill_ring(Ring ring, const CUtensorMap& a, const CUtensorMap& b, int size) {
  for (int tile = blockIdx.x; tile < tile_count(size); tile += gridDim.x) {
    const int2 corner = corner_of(tile, size);
    for (int k = 0; k < size; k += depth, ring.advance()) {
      await(ring.emptied(), ring.phase ^ 1U);
      arrive_and_expect(ring.filled(), slab_bytes);
      load_box(ring.a(), a, k, corner.x, ring.filled());
      load_box(ring.b(), b, k, corner.y, ring.filled());
    }
  }
}

// A slab is given back one step late, so that the tensor cores always have the next product queued.
__device__ void multiply_tiles(Ring ring, int half, __nv_bfloat162* c, int size) {
  const int thread = threadIdx.x % 128;
  float sums[128] = {};
  for (int tile = blockIdx.x; tile < tile_count(size); tile += gridDim.x) {
    unsigned in_use = 0;
    pin(sums);
    for (int k = 0; k < size; k += depth, ring.advance()) {
      await(ring.filled(), ring.phase);
      begin_products();
#pragma unroll
      for (unsigned offset = 0; offset < line_bytes; offset += 32) {
        multiply(sums, describe(ring.a() + (half * 64 * line_bytes) + offset), describe(ring.b() + offset), k + offset);
      }
      end_products();
      await_products<1>();
      if (k > 0 && thread == 0) arrive(in_use);
      in_use = ring.emptied();
    }
    await_products<0>();
    pin(sums);
    if (thread == 0) arrive(in_use);

    const int2 corner = corner_of(tile, size);
    __nv_bfloat162* out = c + ((corner.x + (half * 64) + (thread / 32 * 16) + (thread % 32 / 4)) * (size / 2)) +
                          (corner.y / 2) + (thread % 4);
#pragma unroll
    for (int i = 0; i < 128; i += 4) {
      out[i] = __floats2bfloat162_rn(sums[i], sums[i + 1]);
      out[i + (8 * (size / 2))] = __floats2bfloat162_rn(sums[i + 2], sums[i + 3]);
    }
  }
}

__global__ void __launch_bounds__(threads, 1)
    gemm(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, __nv_bfloat162* c, int size) {
  extern __shared__ unsigned char memory[];
  const Ring ring{(static_cast<unsigned>(__cvta_generic_to_shared(memory)) + alignment - 1) / alignment * alignment};
  if (threadIdx.x < slabs) {
    const Ring own{ring.start, threadIdx.x};
    init_barrier(own.filled(), 1);
    init_barrier(own.emptied(), 2);
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  __syncthreads();

  const int group = __shfl_sync(~0U, threadIdx.x / 128, 0);  // tells the compiler that a warp does not part here
  if (group > 0) {
    multiply_tiles(ring, group - 1, c, size);
  } else if (threadIdx.x == 0) {
    fill_ring(ring, a, b, size);
  }
}

// Through the runtime, so that the program need not be linked with the driver.
decltype(&cuTensorMapEncodeTiled) find_encoder() {
  void* function = nullptr;
  cudaDriverEntryPointQueryResult result{};
#if CUDART_VERSION >= 13000
  CUDA_CALL(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault, &result));
#else
  CUDA_CALL(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault, &result));
#endif
  if (function == nullptr) require_success(cudaErrorCallRequiresNewerDriver, "cuTensorMapEncodeTiled");
  return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
}

CUtensorMap map_of(const void* matrix, cuuint64_t size, cuuint32_t lines_in_box) {
  static const auto encode = find_encoder();
  const cuuint64_t sizes[] = {size, size};
  const cuuint64_t stride = size * sizeof(__nv_bfloat16);
  const cuuint32_t box[] = {depth, lines_in_box};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map{};
  const CUresult status = encode(&map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, const_cast<void*>(matrix), sizes, &stride,
                                 box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                                 CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  require_success(static_cast<cudaError_t>(status), "cuTensorMapEncodeTiled");
  return map;
}

}  // namespace

void multiply_on_hopper(const void* a, const void* b, void* c, int size) {
  CUDA_CALL(cudaFuncSetAttribute(gemm, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  gemm<<<device_attribute(cudaDevAttrMultiProcessorCount), threads, shared_bytes>>>(
      map_of(a, size, tile_rows), map_of(b, size, tile_columns), static_cast<__nv_bfloat162*>(c), size);
}

}  // namespace suite
