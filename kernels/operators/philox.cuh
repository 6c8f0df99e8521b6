// Philox 4x32 with ten rounds, on the GPU.
#pragma once

#include <cstdint>

#include "cuda/runtime.cuh"

namespace suite::operators {

__device__ inline unsigned philox_word(std::uint64_t seed, unsigned index) {
  uint4 state = make_uint4(index / 4, 0, 0, 0);
  uint2 key = make_uint2(static_cast<unsigned>(seed), static_cast<unsigned>(seed >> 32));
  for (int round = 0; round < 10; ++round) {
    state = make_uint4(__umulhi(0xcd9e8d57U, state.z) ^ state.y ^ key.x, 0xcd9e8d57U * state.z,
                       __umulhi(0xd2511f53U, state.x) ^ state.w ^ key.y, 0xd2511f53U * state.x);
    key.x += 0x9e3779b9U;
    key.y += 0xbb67ae85U;
  }
  const unsigned words[] = {state.x, state.y, state.z, state.w};
  return words[index % 4];
}

}  // namespace suite::operators
