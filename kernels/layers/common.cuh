// Reductions over a warp and a block, and inputs that leave nothing to round.
#pragma once

#include "cuda/device.cuh"
#include "layers/layers.h"
#include "layers/reference.h"

namespace suite::layers {

constexpr int warp_size = 32;  // the width of shuffle(), whatever the GPU's own is

struct Add {
  __device__ float operator()(float a, float b) const { return a + b; }
};

struct Larger {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

// Every lane gets the result.
template <typename Combine>
__device__ float across_warp(float value, Combine combine) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    value = combine(value, shuffle_xor(value, distance));
  }
  return value;
}

// Every thread gets the result. For blocks of block_size threads.
template <typename Combine>
__device__ float across_block(float value, Combine combine) {
  __shared__ float of_warp[block_size / warp_size];
  value = across_warp(value, combine);
  if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = value;
  __syncthreads();
  value = of_warp[0];
  for (unsigned warp = 1; warp < block_size / warp_size; ++warp) value = combine(value, of_warp[warp]);
  __syncthreads();  // the next call writes the same array
  return value;
}

// Whole numbers, whose sums and products a float holds exactly up to 2^24, in any order.
inline HostArray<float> whole_numbers(std::size_t size, std::uint64_t seed, double low, double high) {
  auto values = seeded<float>(size, seed, low, high);
  for (std::size_t i = 0; i < size; ++i) values[i] = std::round(values[i]);
  return values;
}

}  // namespace suite::layers
