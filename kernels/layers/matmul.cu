// Batched products of matrices, each one plain and transposed, on tensor cores where NVIDIA's GPU has them.

#ifndef SUITE_AMD
#include <mma.h>
#endif

#include "cuda/bfloat16.cuh"
#include "cuda/half.cuh"
#include "layers/common.cuh"

namespace suite::layers {
namespace {

constexpr int batch = 3;
constexpr int rows = 37;
constexpr int columns = 53;
constexpr int depth = 75;
constexpr int tile = 16;

__device__ void store(float* to, float value) {
  *to = value;
}
__device__ void store(__half* to, float value) {
  *to = __float2half_rn(value);
}
__device__ void store(Bfloat16* to, float value) {
#ifdef SUITE_AMD
  *to = Bfloat16(value);  // rounds to nearest even
#else
  *to = __float2bfloat16_rn(value);
#endif
}

// One warp adds the product of two tiles to a third.
template <typename T>
__device__ void multiply_tiles(const T* a, const T* b, float* c) {
  for (int i = threadIdx.x; i < tile * tile; i += warp_size) {
    for (int k = 0; k < tile; ++k) {
      c[i] += static_cast<float>(a[i / tile * tile + k]) * static_cast<float>(b[k * tile + i % tile]);
    }
  }
}

#if __CUDA_ARCH__ >= 700
template <typename T>
__device__ void multiply_on_tensor_cores(const T* a, const T* b, float* c) {
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, tile, tile, tile, T, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, tile, tile, tile, T, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, tile, tile, tile, float> sums;
  wmma::load_matrix_sync(left, a, tile);
  wmma::load_matrix_sync(right, b, tile);
  wmma::load_matrix_sync(sums, c, tile, wmma::mem_row_major);
  wmma::mma_sync(sums, left, right, sums);
  wmma::store_matrix_sync(c, sums, tile, wmma::mem_row_major);
}

__device__ void multiply_tiles(const __half* a, const __half* b, float* c) {
  multiply_on_tensor_cores(a, b, c);
}
#endif

#if __CUDA_ARCH__ >= 800
__device__ void multiply_tiles(const Bfloat16* a, const Bfloat16* b, float* c) {
  multiply_on_tensor_cores(a, b, c);
}
#endif

// An element of this block's matrix in the batch, or zero beyond its edges.
__device__ float element(const float* x, int height, int width, bool transposed, int row, int column) {
  if (row >= height || column >= width) return 0;
  return x[blockIdx.z * height * width + (transposed ? column * height + row : row * width + column)];
}

template <typename T>
__global__ void multiply(const float* a, bool transpose_a, const float* b, bool transpose_b, float* c) {
  __shared__ __align__(32) T tile_a[tile * tile];
  __shared__ __align__(32) T tile_b[tile * tile];
  __shared__ __align__(32) float tile_c[tile * tile];
  const int top = blockIdx.y * tile;
  const int left = blockIdx.x * tile;
  for (int i = threadIdx.x; i < tile * tile; i += warp_size) tile_c[i] = 0;
  for (int k = 0; k < depth; k += tile) {
    for (int i = threadIdx.x; i < tile * tile; i += warp_size) {
      store(tile_a + i, element(a, rows, depth, transpose_a, top + i / tile, k + i % tile));
      store(tile_b + i, element(b, depth, columns, transpose_b, k + i / tile, left + i % tile));
    }
    __syncthreads();
    multiply_tiles(tile_a, tile_b, tile_c);
    __syncthreads();
  }
  for (int i = threadIdx.x; i < tile * tile; i += warp_size) {
    const int row = top + i / tile;
    const int column = left + i % tile;
    if (row < rows && column < columns) c[(blockIdx.z * rows + row) * columns + column] = tile_c[i];
  }
}

template <typename T>
void multiply_every_way(int significant_bits) {
  const auto a = seeded<float>(batch * rows * depth, 307, -1, 1);
  const auto b = seeded<float>(batch * depth * columns, 308, -1, 1);
  const DeviceArray<float> device_a(a);
  const DeviceArray<float> device_b(b);
  const dim3 grid(blocks_for(columns, tile), blocks_for(rows, tile), batch);
  for (int way = 0; way < 4; ++way) {
    const bool transpose_a = way % 2 == 1;
    const bool transpose_b = way / 2 == 1;
    const DeviceArray<float> c(batch * rows * columns);

    multiply<T><<<grid, warp_size>>>(device_a.data(), transpose_a, device_b.data(), transpose_b, c.data());
    await_kernel();

    // The reference rounds its inputs too. That leaves the additions, below 16, which tensor cores may truncate.
    expect_each(c.download(), depth * 0x1p-20, [&](std::size_t index) {
      const int i = static_cast<int>(index);
      const int item = i / (rows * columns);
      const Matrix left = {a.data() + item * rows * depth, rows, depth, transpose_a};
      const Matrix right = {b.data() + item * depth * columns, depth, columns, transpose_b};
      return product(left, right, i / columns % rows, i % columns, significant_bits);
    });
  }
}

}  // namespace

void check_matmul_fp32() {
  multiply_every_way<float>(24);
}

void check_matmul_fp16() {
  multiply_every_way<__half>(11);
}

void check_matmul_bf16() {
  multiply_every_way<Bfloat16>(8);
}

}  // namespace suite::layers
