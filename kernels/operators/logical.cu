// And, or, exclusive or and not, of integers that are true when they are not zero.

#include "cuda/device.cuh"
#include "operators/operators.h"
#include "operators/reference.h"

namespace suite::operators {
namespace {

__global__ void logical(const int* a, const int* b, unsigned char* out, unsigned size) {
  const unsigned i = global_thread();
  if (i >= size) return;
  out[4 * i] = a[i] && b[i];
  out[4 * i + 1] = a[i] || b[i];
  out[4 * i + 2] = !a[i] != !b[i];
  out[4 * i + 3] = !a[i];
}

}  // namespace

void check_logical() {
  constexpr unsigned size = 10007;
  const auto a = seeded<int>(size, 121, -3, 3);
  const auto b = seeded<int>(size, 122, -3, 3);
  const DeviceArray<int> device_a(a);
  const DeviceArray<int> device_b(b);
  const DeviceArray<unsigned char> out(4 * size);
  logical<<<blocks_for(size), block_size>>>(device_a.data(), device_b.data(), out.data(), size);
  await_kernel();
  expect_each(out.download(), exactly,
              [&](std::size_t i) { return (reference::truth_table(a[i / 4] != 0, b[i / 4] != 0) >> (i % 4)) & 1U; });
}

}  // namespace suite::operators
