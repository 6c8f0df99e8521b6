// An FP32 matrix product with no tensor cores. A block makes one tile of the result, and each thread 16 by 8 of it.
// The inputs pass through shared memory in slabs, which are copied while earlier ones are multiplied.

#include "speed/ampere.cuh"
#include "speed/multiply.h"
#include "speed/tile_order.cuh"

namespace suite {
namespace {

using namespace ampere;

constexpr int tile_rows = 256;
constexpr int tile_columns = 128;
constexpr int depth = 8;
constexpr int slab_count = 4;
constexpr int thread_rows = 16;
constexpr int thread_columns = 8;
constexpr int threads = tile_rows * tile_columns / (thread_rows * thread_columns);
constexpr int threads_per_line = threads / depth;

using Tiles = TileOrder<tile_rows, tile_columns>;
using Sums = float[thread_rows][thread_columns];

// One line for each k. Memory is read and written four elements at a time throughout.
struct Slab {
  float4 a[depth][tile_rows / 4];
  float4 b[depth][tile_columns / 4];
};

// What a thread multiplies for one k.
struct Fragment {
  float a[thread_rows];
  float b[thread_columns];
};

// A thread's first row and column in the tile, counted in fours. Its others follow every 16 rows and every 32 columns.
struct Position {
  int row;
  int column;
};

// A warp makes 64 by 64 results. Neighbouring lanes read the same words of a slab, which halves the cost of a read.
__device__ Position position_in_tile() {
  constexpr int warps_across = tile_columns / 64;
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  return {(warp / warps_across * 16) + (lane / 16 * 2) + (lane % 2), (warp % warps_across * 16) + (lane / 2 % 8)};
}

// `from` is the first element that this thread copies.
template <int width>
__device__ void copy_lines(float4 (&lines)[depth][width], const float4* from) {
  float4* to = &lines[threadIdx.x / threads_per_line][threadIdx.x % threads_per_line];
#pragma unroll
  for (int i = 0; i < width; i += threads_per_line) start_copy(to + i, from + i);
}

__device__ void unpack(float* to, float4 four) {
  to[0] = four.x;
  to[1] = four.y;
  to[2] = four.z;
  to[3] = four.w;
}

__device__ Fragment read_fragment(const Slab& slab, int k, Position at) {
  Fragment fragment;
#pragma unroll
  for (int i = 0; i < thread_rows; i += 4) unpack(fragment.a + i, slab.a[k][at.row + i]);
#pragma unroll
  for (int j = 0; j < thread_columns; j += 4) unpack(fragment.b + j, slab.b[k][at.column + (2 * j)]);
  return fragment;
}

// Every other row goes backwards, so that each step shares an operand with the one before. A step that reads all three
// from the register file takes a cycle more.
__device__ void accumulate(Sums& sums, const Fragment& fragment) {
#pragma unroll
  for (int i = 0; i < thread_rows; ++i) {
#pragma unroll
    for (int step = 0; step < thread_columns; ++step) {
      const int j = i % 2 == 0 ? step : thread_columns - 1 - step;
      sums[i][j] += fragment.a[i] * fragment.b[j];
    }
  }
}

// A store of four needs them in consecutive registers, which would put each sum in the same register bank as its
// element of B. Adding zero makes a copy, and leaves the compiler free to place the sums.
__device__ void store(const Sums& sums, float4* to, int stride) {
#pragma unroll
  for (int i = 0; i < thread_rows; ++i) {
#pragma unroll
    for (int j = 0; j < thread_columns; j += 4) {
      const float* four = &sums[i][j];
      to[(((i / 4 * 16) + (i % 4)) * stride) + (2 * j)] = {four[0] + 0, four[1] + 0, four[2] + 0, four[3] + 0};
    }
  }
}

__global__ void __launch_bounds__(threads, 256 / threads) gemm(const float4* a, const float4* b, float4* c, int size) {
  __shared__ Slab slabs[slab_count];
  const Corner corner = Tiles::corner(blockIdx.x, size);
  const Position at = position_in_tile();
  const int stride = size / 4;
  const unsigned slabs_in_all = size / depth;

  const int first_copied = (threadIdx.x / threads_per_line * stride) + (threadIdx.x % threads_per_line);
  a += first_copied + (corner.row / 4);
  b += first_copied + (corner.column / 4);
  const auto fetch = [&](unsigned n) {
    if (n < slabs_in_all) {
      copy_lines(slabs[n % slab_count].a, a);
      copy_lines(slabs[n % slab_count].b, b);
    }
    commit_copies();
    a += depth * stride;
    b += depth * stride;
  };

  for (int n = 0; n < slab_count; ++n) fetch(n);
  await_copies<slab_count - 1>();
  __syncthreads();

  // Each fragment is read one step before it is multiplied, so a slab can be refilled before its last step.
  Sums sums = {};
  Fragment fragment = read_fragment(slabs[0], 0, at);
#pragma unroll 1
  for (unsigned n = 0; n < slabs_in_all; ++n) {
#pragma unroll
    for (int k = 1; k < depth; ++k) {
      const Fragment next = read_fragment(slabs[n % slab_count], k, at);
      accumulate(sums, fragment);
      fragment = next;
    }
    await_copies<slab_count - 2>();
    __syncthreads();
    const Fragment next = read_fragment(slabs[(n + 1) % slab_count], 0, at);
    fetch(n + slab_count);
    accumulate(sums, fragment);
    fragment = next;
  }
  store(sums, c + ((corner.row + (at.row * 4)) * stride) + (corner.column / 4) + at.column, stride);
}

}  // namespace

void multiply_fp32(const float* a, const float* b, float* c, int size) {
  gemm<<<Tiles::count(size), threads>>>(reinterpret_cast<const float4*>(a), reinterpret_cast<const float4*>(b),
                                        reinterpret_cast<float4*>(c), size);
}

}  // namespace suite
