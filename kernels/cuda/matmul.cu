// C = A*B through tiles in shared memory, at sizes that no tile divides.

#include "cuda/device.cuh"
#include "cuda/kernels.h"

namespace suite {
namespace {

constexpr unsigned tile = 16;
constexpr unsigned rows = 131;
constexpr unsigned columns = 97;
constexpr unsigned depth = 75;

__global__ void multiply(const float* a, const float* b, float* c) {
  __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile];
  const unsigned row = blockIdx.y * tile + threadIdx.y;
  const unsigned column = blockIdx.x * tile + threadIdx.x;

  float dot = 0;
  for (unsigned start = 0; start < depth; start += tile) {
    const unsigned a_column = start + threadIdx.x;
    const unsigned b_row = start + threadIdx.y;
    a_tile[threadIdx.y][threadIdx.x] = row < rows && a_column < depth ? a[row * depth + a_column] : 0;
    b_tile[threadIdx.y][threadIdx.x] = b_row < depth && column < columns ? b[b_row * columns + column] : 0;
    __syncthreads();
    for (unsigned k = 0; k < tile; ++k) dot += a_tile[threadIdx.y][k] * b_tile[k][threadIdx.x];
    __syncthreads();
  }
  if (row < rows && column < columns) c[row * columns + column] = dot;
}

}  // namespace

void check_matmul_shared() {
  const auto a = seeded<float>(std::size_t{rows} * depth, 4, -1, 1);
  const auto b = seeded<float>(std::size_t{depth} * columns, 5, -1, 1);
  const DeviceArray<float> device_a(a);
  const DeviceArray<float> device_b(b);
  const DeviceArray<float> c(std::size_t{rows} * columns);

  const dim3 grid(blocks_for(columns, tile), blocks_for(rows, tile));
  multiply<<<grid, dim3(tile, tile)>>>(device_a.data(), device_b.data(), c.data());
  await_kernel();

  // Each of `depth` steps rounds a partial sum that stays under 16, by 2^-21 at most, and perhaps its product too.
  expect_each(c.download(), depth * 0x1p-20, [&](std::size_t i) {
    double dot = 0;
    for (std::size_t k = 0; k < depth; ++k) {
      dot += static_cast<double>(a[i / columns * depth + k]) * static_cast<double>(b[k * columns + i % columns]);
    }
    return dot;
  });
}

}  // namespace suite
