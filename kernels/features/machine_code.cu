// A kernel with no PTX beside it, so the driver cannot cover for a broken assembler.

#include "features/architecture.cuh"
#include "features/feature_checks.h"

namespace suite {

#if defined(SUITE_ARCHITECTURES) || defined(SUITE_AMD)
namespace {

__global__ void square_and_add(const int* in, int* out, unsigned size) {
  const unsigned i = global_thread();
  if (i < size) out[i] = in[i] * in[i] + 7;
}

}  // namespace

void check_machine_code() {
#ifndef SUITE_AMD  // which has nothing but machine code
  if (!suits_gpu(SUITE_ARCHITECTURES, CodeForm::machine)) skip("the kit builds no machine code for this GPU");
#endif
  constexpr unsigned size = 10007;
  const auto x = seeded<int>(size, 101, -30000, 30000);
  const DeviceArray<int> device_x(x);
  const DeviceArray<int> y(size);

  square_and_add<<<blocks_for(size), block_size>>>(device_x.data(), y.data(), size);
  await_kernel();

  expect_each(y.download(), exactly, [&](std::size_t i) { return (static_cast<double>(x[i]) * x[i]) + 7; });
}
#else
void check_machine_code() {
  skip("the kit's architectures are not a list of numbers in " SUITE_ARCHITECTURES_VARIABLE " alone");
}
#endif

}  // namespace suite
