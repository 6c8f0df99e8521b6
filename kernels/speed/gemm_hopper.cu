// A BF16 matrix product for sm_90a. A block stays on its multiprocessor and works through tiles of 128 by 256. In it,
// one thread keeps a ring of slabs filled through the copy engine, and two groups of four warps multiply them.
//
// The GPU's power limits this kernel, so every byte that is not moved makes it faster. Blocks therefore run in clusters
// of two, on tiles that lie one above the other, and each loads half of their common slab of B for both.

#include "speed/gemm_hopper.h"
#include "speed/hopper.cuh"
#include "speed/tensor_map.cuh"
#include "speed/tile_order.cuh"

namespace suite {
namespace {

using namespace hopper;

constexpr unsigned tile_rows = 128;
constexpr unsigned tile_columns = 256;
constexpr unsigned depth = line_elements;
constexpr unsigned cluster_blocks = 2;
constexpr unsigned columns_loaded = tile_columns / cluster_blocks;
constexpr unsigned warp_rows = 16;
constexpr unsigned multiplying_warps = tile_rows / warp_rows;
constexpr unsigned threads = 32 * (4 + multiplying_warps);

// Shared memory holds the slabs, then two boxes of results for each warp, then two barriers for each slab.
constexpr unsigned slabs = 4;
constexpr unsigned slab_bytes = (tile_rows + tile_columns) * line_bytes;
constexpr unsigned box_bytes = warp_rows * line_bytes;
constexpr unsigned boxes_offset = slabs * slab_bytes;
constexpr unsigned barriers_offset = boxes_offset + (multiplying_warps * 2 * box_bytes);
constexpr unsigned alignment = 1024;
constexpr unsigned shared_bytes = alignment + barriers_offset + (slabs * 16);

using Tiles = TileOrder<tile_rows, tile_columns>;
using Sums = float[128];

// A place in the ring, with its two barriers.
struct Ring {
  unsigned start;
  unsigned index = 0;
  unsigned phase = 0;

  __device__ unsigned a() const { return start + (index * slab_bytes); }
  __device__ unsigned b() const { return a() + (tile_rows * line_bytes); }
  __device__ unsigned filled() const { return start + barriers_offset + (index * 16); }
  __device__ unsigned emptied() const { return filled() + 8; }
  __device__ void advance() {
    index = (index + 1) % slabs;
    phase ^= index == 0;
  }
};

__device__ void fill_ring(Ring ring, const TensorMap& a, const TensorMap& b, unsigned size) {
  const unsigned first_column = blockIdx.x % cluster_blocks * columns_loaded;
  for (unsigned tile = blockIdx.x; tile < Tiles::count(size); tile += gridDim.x) {
    const Corner corner = Tiles::corner(tile, size);
    for (unsigned k = 0; k < size; k += depth, ring.advance()) {
      await(ring.emptied(), ring.phase ^ 1U);
      arrive_and_expect(ring.filled(), slab_bytes);
      load_box(ring.a(), a, k, corner.row, ring.filled());
      multicast_box<cluster_blocks>(ring.b() + (first_column * line_bytes), b, k, corner.column + first_column,
                                    ring.filled());
    }
  }
}

// Every block of the cluster writes into a slab, so a warp tells each of them that it has finished with it.
__device__ void give_back(unsigned emptied) {
  const unsigned lane = threadIdx.x % 32;
  if (lane < cluster_blocks) arrive(emptied, lane);
}

// A slab is given back one step late, so that the tensor cores always have the next product queued.
__device__ void multiply_tile(Sums& sums, Ring& ring, unsigned first_row, unsigned size) {
  unsigned in_use = 0;
  pin(sums);
  for (unsigned k = 0; k < size; k += depth, ring.advance()) {
    await(ring.filled(), ring.phase);
    begin_products();
#pragma unroll
    for (unsigned offset = 0; offset < line_bytes; offset += 32) {
      multiply(sums, describe(ring.a() + (first_row * line_bytes) + offset), describe(ring.b() + offset), k + offset);
    }
    end_products();
    await_products<1>();
    if (k > 0) give_back(in_use);
    in_use = ring.emptied();
  }
  await_products<0>();
  pin(sums);
  give_back(in_use);
}

// A warp fills its two boxes in turn. The copy engine writes them to C while the warp goes on to its next tile.
__device__ void store_rows(const Sums& sums, unsigned boxes, const TensorMap& c, Corner corner) {
  const unsigned lane = threadIdx.x % 32;
#pragma unroll
  for (unsigned column = 0; column < tile_columns; column += line_elements) {
    const unsigned box = boxes + (column / line_elements % 2 * box_bytes);
    if (lane == 0) await_stores<1>();
    __syncwarp();
#pragma unroll
    for (unsigned in_box = 0; in_box < line_elements; in_box += 16) {
      const unsigned swizzled_chunk = ((in_box / 8) + (lane / 16)) ^ (lane % 8);
      store_matrices(box + (lane % 16 * line_bytes) + (swizzled_chunk * 16), &sums[(column + in_box) / 2]);
    }
    fence_for_copy_engine();
    __syncwarp();
    if (lane == 0) store_box(box, c, corner.column + column, corner.row);
  }
}

__device__ void multiply_tiles(Ring ring, unsigned warp, const TensorMap& c, unsigned size) {
  const unsigned boxes = ring.start + boxes_offset + (warp * 2 * box_bytes);
  Sums sums = {};
  for (unsigned tile = blockIdx.x; tile < Tiles::count(size); tile += gridDim.x) {
    const Corner corner = Tiles::corner(tile, size);
    multiply_tile(sums, ring, warp / 4 * 4 * warp_rows, size);
    store_rows(sums, boxes, c, {corner.row + (warp * warp_rows), corner.column});
  }
  await_stores<0>();
}

__global__ void __launch_bounds__(threads, 1) __cluster_dims__(cluster_blocks)
    gemm(const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b, const __grid_constant__ TensorMap c,
         unsigned size) {
  extern __shared__ unsigned char memory[];
  const Ring ring{(static_cast<unsigned>(__cvta_generic_to_shared(memory)) + alignment - 1) / alignment * alignment};
  if (threadIdx.x < slabs) {
    const Ring own{ring.start, threadIdx.x};
    init_barrier(own.filled(), 1);
    init_barrier(own.emptied(), cluster_blocks * multiplying_warps);
    fence_for_copy_engine();
  }
  sync_cluster();

  const unsigned warp = __shfl_sync(~0U, threadIdx.x / 32, 0);  // tells the compiler that a warp does not part here
  if (warp >= 4) {
    multiply_tiles(ring, warp - 4, c, size);
  } else if (threadIdx.x == 0) {
    fill_ring(ring, a, b, size);
  }
  sync_cluster();  // a block must stay while the other can still arrive at its barriers
}

cudaLaunchConfig_t launch_in_clusters(unsigned blocks) {
  static cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {cluster_blocks, 1, 1};
  cudaLaunchConfig_t launch{};
  launch.gridDim = blocks;
  launch.blockDim = threads;
  launch.dynamicSmemBytes = shared_bytes;
  launch.attrs = &cluster;
  launch.numAttrs = 1;
  return launch;
}

// The fewest blocks that need no more rounds of tiles than a full GPU would. No cluster waits for another, so any
// number of them gives the right result.
unsigned block_count(unsigned size) {
  const cudaLaunchConfig_t launch = launch_in_clusters(cluster_blocks);
  int resident_clusters = 0;
  CUDA_CALL(cudaOccupancyMaxActiveClusters(&resident_clusters, gemm, &launch));
  const unsigned work = Tiles::count(size) / cluster_blocks;
  const unsigned rounds = blocks_for(work, resident_clusters > 0 ? resident_clusters : 1);
  return blocks_for(work, rounds) * cluster_blocks;
}

}  // namespace

void multiply_on_hopper(const void* a, const void* b, void* c, int size) {
  CUDA_CALL(cudaFuncSetAttribute(gemm, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  const TensorMap maps[] = {map_of(a, size, tile_rows), map_of(b, size, columns_loaded), map_of(c, size, warp_rows)};
#ifndef SUITE_DEVICE_CLANG
  gemm<<<block_count(size), threads, shared_bytes>>>(maps[0], maps[1], maps[2], size);
#else  // clang ignores __cluster_dims__
  const cudaLaunchConfig_t launch = launch_in_clusters(block_count(size));
  CUDA_CALL(cudaLaunchKernelEx(&launch, gemm, maps[0], maps[1], maps[2], size));
#endif
}

}  // namespace suite
