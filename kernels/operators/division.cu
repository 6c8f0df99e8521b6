// Division with broadcasting, and at the edges of IEEE 754. It is correctly rounded, so results must be exact.

#include <cstring>

#include "cuda/device.cuh"
#include "operators/operators.h"
#include "operators/reference.h"

namespace suite::operators {
namespace {

// [planes, 1, columns] / [1, rows, 1]
__global__ void divide_broadcast(const float* a, const float* b, float* out, unsigned planes, unsigned rows,
                                 unsigned columns) {
  const unsigned i = global_thread();
  if (i >= planes * rows * columns) return;
  out[i] = a[i / (rows * columns) * columns + i % columns] / b[i / columns % rows];
}

// Bits go in and out, so that no arithmetic but the division touches them.
__global__ void divide_pairs(const unsigned* values, unsigned* out, unsigned count) {
  const unsigned i = global_thread();
  if (i >= count * count) return;
  const float ratio = __uint_as_float(values[i / count]) / __uint_as_float(values[i % count]);
  out[i] = __float_as_uint(ratio);
}

template <typename To, typename From>
To same_bits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

bool is_nan(unsigned bits) {
  return (bits & 0x7fffffffU) > 0x7f800000U;
}

}  // namespace

void check_divide_broadcast() {
  constexpr unsigned planes = 7;
  constexpr unsigned rows = 53;
  constexpr unsigned columns = 131;
  constexpr unsigned size = planes * rows * columns;
  const auto a = seeded<float>(planes * columns, 111, -100, 100);
  const auto b = seeded<float>(rows, 112, 0.1, 9);
  const DeviceArray<float> device_a(a);
  const DeviceArray<float> device_b(b);
  const DeviceArray<float> out(size);
  divide_broadcast<<<blocks_for(size), block_size>>>(device_a.data(), device_b.data(), out.data(), planes, rows,
                                                     columns);
  await_kernel();

  HostArray<float> wanted(size);
  std::size_t next = 0;
  for (unsigned plane = 0; plane < planes; ++plane) {
    for (unsigned row = 0; row < rows; ++row) {
      for (unsigned column = 0; column < columns; ++column) {
        wanted[next++] = reference::quotient(a[plane * columns + column], b[row]);
      }
    }
  }
  expect_each(out.download(), exactly, [&](std::size_t i) { return wanted[i]; });
}

void check_divide_special() {
  // Zero, three subnormals, the least normal, 1, 3, the greatest normal, infinity and NaN; each with both signs.
  constexpr unsigned magnitudes[] = {0,          1,          0x12345,    0x7fffff,   0x800000,
                                     0x3f800000, 0x40400000, 0x7f7fffff, 0x7f800000, 0x7fc00000};
  constexpr unsigned count = 2 * sizeof magnitudes / sizeof magnitudes[0];
  HostArray<unsigned> values(count);
  for (unsigned i = 0; i < count; ++i) values[i] = magnitudes[i / 2] | (i % 2 << 31);
  const DeviceArray<unsigned> device_values(values);
  const DeviceArray<unsigned> out(count * count);
  // The usual poison is NaN, which is a right answer here.
  CUDA_CALL(cudaMemset(out.data(), 0x55, out.bytes()));
  divide_pairs<<<blocks_for(count * count), block_size>>>(device_values.data(), out.data(), count);
  await_kernel();

  const auto got = out.download();
  for (unsigned i = 0; i < count * count; ++i) {
    const unsigned a = values[i / count];
    const unsigned b = values[i % count];
    const auto wanted = same_bits<unsigned>(reference::quotient(same_bits<float>(a), same_bits<float>(b)));
    if (got[i] == wanted || (is_nan(got[i]) && is_nan(wanted))) continue;
    fail("as bits, %08x / %08x is %08x, and should be %08x", a, b, got[i], wanted);
  }
}

}  // namespace suite::operators
