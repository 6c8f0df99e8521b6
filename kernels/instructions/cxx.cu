#include "instructions/checks.h"
#include "instructions/every_sm.cuh"

#ifdef SUITE_DEVICE_PASS
#include "instructions/cxx_rows.h"
#endif

namespace suite::instructions {
namespace {

template <typename T>
__device__ T same_bits(Bits bits) {
  T value{};
  memcpy(&value, &bits, sizeof value);
  return value;
}

#define FLOAT_ROW(form, result, operand, expression)                                                \
  {                                                                                                 \
    [[maybe_unused]] const auto a = same_bits<operand>(in[static_cast<unsigned>(Type::operand)].a); \
    [[maybe_unused]] const auto b = same_bits<operand>(in[static_cast<unsigned>(Type::operand)].b); \
    [[maybe_unused]] const auto c = same_bits<result>(in[static_cast<unsigned>(Type::result)].c);   \
    *reinterpret_cast<result*>(out) = static_cast<result>(expression);                              \
    out += case_count;                                                                              \
  }
#define INTEGER_ROW(type, expression) FLOAT_ROW("", type, type, expression)

__global__ void __launch_bounds__(case_count)
    run_cxx([[maybe_unused]] const Operands* __restrict__ operands, [[maybe_unused]] Result* __restrict__ results,
            Result /*uniform_bytes*/, [[maybe_unused]] unsigned block_bytes) {
#ifdef SUITE_DEVICE_PASS
  using namespace cxx;
  const Triple* in = operands[threadIdx.x].of;
  Result* out = results + (blockIdx.x * (block_bytes / sizeof(Result))) + threadIdx.x;
  *out = origin();
  out += first_row * case_count;
#include "instructions/cxx.def"
#endif
}

}  // namespace

void check_cxx() {
  check_on_every_sm(cxx_table, run_cxx);
}

}  // namespace suite::instructions
