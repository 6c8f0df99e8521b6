// Takes the place of gemm_bf16.cu on AMD.

#include "harness/check.h"
#include "speed/multiply.h"

namespace suite {

const char* why_no_bf16() {
  return "it is written for NVIDIA's tensor cores";
}

void multiply_bf16(const void* /*a*/, const void* /*b*/, void* /*c*/, int /*size*/) {
  skip(why_no_bf16());
}

}  // namespace suite
