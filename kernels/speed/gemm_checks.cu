// The checks that time the products of multiply.h.

#include "speed/gemm.cuh"
#include "speed/multiply.h"
#include "speed/speed.h"

namespace suite {

void check_gemm_fp32() {
  time_gemm<float>(Layout::k_is_slow, multiply_fp32);
}

void check_gemm_bf16() {
  if (const char* reason = why_no_bf16()) skip(reason);
  time_gemm<Bfloat16>(Layout::k_is_fast, multiply_bf16);
}

}  // namespace suite
