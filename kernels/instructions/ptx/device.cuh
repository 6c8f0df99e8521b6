// What kernels of rows need in the device's pass.
#pragma once

#include "instructions/row.h"

namespace suite::instructions {

// A block's origin row.
__device__ inline Result origin() {
  unsigned sm = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  return {(Bits{__CUDA_ARCH__ / 10} << 32U) | sm, 0};
}

}  // namespace suite::instructions

// A whole table is one asm statement, since the compiler takes a millisecond over each. So the preprocessor must know
// what follows.

// The register that holds each type.
#define SUITE_REGISTER_s8 ".b16"
#define SUITE_REGISTER_u8 ".b16"
#define SUITE_REGISTER_b8 ".b16"
#define SUITE_REGISTER_s16 ".b16"
#define SUITE_REGISTER_u16 ".b16"
#define SUITE_REGISTER_b16 ".b16"
#define SUITE_REGISTER_e4m3x2 ".b16"
#define SUITE_REGISTER_e5m2x2 ".b16"
#define SUITE_REGISTER_f16 ".b16"
#define SUITE_REGISTER_bf16 ".b16"
#define SUITE_REGISTER_s32 ".b32"
#define SUITE_REGISTER_u32 ".b32"
#define SUITE_REGISTER_b32 ".b32"
#define SUITE_REGISTER_s8x4 ".b32"
#define SUITE_REGISTER_u8x4 ".b32"
#define SUITE_REGISTER_s16x2 ".b32"
#define SUITE_REGISTER_u16x2 ".b32"
#define SUITE_REGISTER_f16x2 ".b32"
#define SUITE_REGISTER_bf16x2 ".b32"
#define SUITE_REGISTER_tf32 ".b32"
#define SUITE_REGISTER_f32 ".b32"
#define SUITE_REGISTER_small_f16x2 ".b32"
#define SUITE_REGISTER_small_bf16x2 ".b32"
#define SUITE_REGISTER_small_f32 ".b32"
#define SUITE_REGISTER_truth ".b32"
#define SUITE_REGISTER_count ".b32"
#define SUITE_REGISTER_s64 ".b64"
#define SUITE_REGISTER_u64 ".b64"
#define SUITE_REGISTER_b64 ".b64"
#define SUITE_REGISTER_f64 ".b64"
#define SUITE_REGISTER_small_f64 ".b64"

#define SUITE_SINCE_0(text) text
#if __CUDA_ARCH__ >= 500
#define SUITE_SINCE_50(text) text
#else
#define SUITE_SINCE_50(text)
#endif
#if __CUDA_ARCH__ >= 530
#define SUITE_SINCE_53(text) text
#else
#define SUITE_SINCE_53(text)
#endif
#if __CUDA_ARCH__ >= 600
#define SUITE_SINCE_60(text) text
#else
#define SUITE_SINCE_60(text)
#endif
#if __CUDA_ARCH__ >= 610
#define SUITE_SINCE_61(text) text
#else
#define SUITE_SINCE_61(text)
#endif
#if __CUDA_ARCH__ >= 700
#define SUITE_SINCE_70(text) text
#else
#define SUITE_SINCE_70(text)
#endif
#if __CUDA_ARCH__ >= 750
#define SUITE_SINCE_75(text) text
#else
#define SUITE_SINCE_75(text)
#endif
#if __CUDA_ARCH__ >= 800
#define SUITE_SINCE_80(text) text
#else
#define SUITE_SINCE_80(text)
#endif
#if __CUDA_ARCH__ >= 860
#define SUITE_SINCE_86(text) text
#else
#define SUITE_SINCE_86(text)
#endif
#if __CUDA_ARCH__ >= 900
#define SUITE_SINCE_90(text) text
#else
#define SUITE_SINCE_90(text)
#endif

#define SUITE_STORE_1(type) "st.global" type " [out], d0;"
#define SUITE_STORE_2(type) "st.global.v2" type " [out], {d0, d1};"
#define SUITE_STORE_4(type) "st.global.v4" type " [out], {d0, d1, d2, d3};"

// clang-format off
#define SUITE_LOAD(name, type, offset) \
  " .reg " SUITE_REGISTER_##type " " #name "_" #type ";" \
  " ld.global" SUITE_REGISTER_##type " " #name "_" #type ", [next+" #offset "];"
#define SUITE_TAKE(name, type) \
  " .reg " SUITE_REGISTER_##type " " #name "; mov" SUITE_REGISTER_##type " " #name ", " #name "_" #type ";"
#define ROW(since, form, registers, result, operand, space, text) \
  "\n mad.wide.u32 out, 1, %1, out;" \
  SUITE_SINCE_##since( \
      " {" SUITE_TAKE(a, operand) SUITE_TAKE(b, operand) SUITE_TAKE(c, result) \
      " .reg .b64 cell; mov.u64 cell, in_" #space "; .reg " SUITE_REGISTER_##result " d<4>;\n" \
      text "\n" SUITE_STORE_##registers(SUITE_REGISTER_##result) " }")
// clang-format on
