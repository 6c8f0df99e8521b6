// The types and functions that the rows of cxx.def use. Both the GPU's compiler and the host's build them.
#pragma once

#include "instructions/row.h"

#if defined(__HIP__)  // where __noinline__ may be empty
#define SUITE_CALLED static __device__ __attribute__((noinline))
#elif defined(__CUDACC__)
#define SUITE_CALLED static __device__ __noinline__
#else
#define SUITE_CALLED static
#endif

namespace suite::instructions::cxx {

// NOLINTBEGIN(readability-identifier-naming): the names of types.def
using s32 = std::int32_t;
using u32 = std::uint32_t;
using s64 = std::int64_t;
using u64 = std::uint64_t;
using f32 = float;
using f64 = double;
// NOLINTEND(readability-identifier-naming)

// The threads of a warp leave it at different times, and by different ways.
SUITE_CALLED u32 loop_with_exits(u32 a, u32 b) {
  for (u32 left = (b % 16) + 1; left != 0; --left) {
    a = (a * 5) + 1;
    if (a % 4 == 0) continue;
    if (a % 16 == 3) return ~a;
    if (a % 16 == 7) break;
    b ^= a >> 3U;
  }
  return a + b;
}

SUITE_CALLED u32 branch_many_ways(u32 a, u32 b) {
  switch (a % 8) {
    case 0:
      return loop_with_exits(b, a);
    case 1:
      return a - b;
    case 2:
      a *= b;
      [[fallthrough]];
    case 3:
      return a + 3;
    case 4:
      return b >> 5U;
    case 6:
      return a ^ b;
    default:
      return b;
  }
}

SUITE_CALLED u32 index_local_array(u32 a, u32 b) {
  u32 words[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  words[a % 8] = b;
  words[b % 8] += a;
  return words[(a >> 3U) % 8] ^ words[a % 8];
}

SUITE_CALLED u32 call_through_pointer(u32 a, u32 b) {
  const auto function = b % 3 == 0 ? index_local_array : (b % 3 == 1 ? branch_many_ways : loop_with_exits);
  return function(a, b) + 1;
}

struct Mixed {
  std::int8_t byte;
  std::int16_t half_word;
  f32 single;
  f64 twice;
  u64 wide;
};

SUITE_CALLED Mixed pass_and_return(Mixed mixed, std::int8_t byte, f32 single, f64 twice) {
  return {byte, mixed.byte, single + mixed.single, twice - mixed.twice, mixed.wide + static_cast<u64>(mixed.half_word)};
}

// The floats are small whole numbers, which no flag can change.
SUITE_CALLED u64 pass_each_type(u64 a, u64 b) {
  const auto half_word = static_cast<std::int16_t>(b);
  const auto byte = static_cast<std::int8_t>(b >> 16U);
  const Mixed sent{static_cast<std::int8_t>(a), half_word, static_cast<f32>(byte), static_cast<f64>(half_word), a};
  const Mixed got = pass_and_return(sent, byte, static_cast<f32>(half_word), static_cast<f64>(sent.byte));
  const s32 sum = got.byte + (3 * got.half_word) + (5 * static_cast<s32>(got.single)) + static_cast<s32>(got.twice);
  return got.wide ^ static_cast<u64>(sum);
}

}  // namespace suite::instructions::cxx
