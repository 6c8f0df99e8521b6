// Division with broadcasting, and at the edges of IEEE 754. Results must be exact, unless the preset asks for less.

#include <cstring>

#include "cuda/device.cuh"
#include "harness/float_flags.h"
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

bool is_subnormal(unsigned bits) {
  return (bits & 0x7f800000U) == 0 && (bits & 0x7fffffffU) != 0;
}

bool is_finite(unsigned bits) {
  return (bits & 0x7fffffffU) < 0x7f800000U;
}

// An approximate division is off by two units in the last place at most, or on AMD by 2.5 from the unrounded quotient.
// The fast one gives 0 for a huge divisor.
bool is_allowed(unsigned a, unsigned b, unsigned got) {
  const FloatFlags flags = preset_flags();
  const auto wanted = same_bits<unsigned>(reference::quotient(same_bits<float>(a), same_bits<float>(b)));
  if (flags.assumes_finite && !(is_finite(a) && is_finite(b) && is_finite(wanted))) return true;
  // Linking with -ffast-math makes the host flush its own quotient.
  if (flags.assumes_finite && (wanted & 0x7fffffffU) == 0 && (got & 0x7f800000U) == 0) return true;
  if (flags.flushes_subnormals && (is_subnormal(a) || is_subnormal(b) || is_subnormal(wanted))) return true;
  if (flags.fast_math && (b & 0x7fffffffU) > 0x7e800000U && (b & 0x7fffffffU) < 0x7f800000U) return true;
  if (is_nan(got) || is_nan(wanted)) return is_nan(got) && is_nan(wanted);
  if (flags.flushes_subnormals && flags.approximates_division && (wanted & 0x7fffffffU) == 0x800000U) return true;
  return (got > wanted ? got - wanted : wanted - got) <= (flags.approximates_division ? (is_amd ? 3U : 2U) : 0U);
}

void expect_quotient(unsigned a, unsigned b, unsigned got) {
  if (is_allowed(a, b, got)) return;
  fail("as bits, %08x / %08x is %08x, and should be %08x", a, b, got,
       same_bits<unsigned>(reference::quotient(same_bits<float>(a), same_bits<float>(b))));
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

  const auto got = out.download();
  std::size_t next = 0;
  for (unsigned plane = 0; plane < planes; ++plane) {
    for (unsigned row = 0; row < rows; ++row) {
      for (unsigned column = 0; column < columns; ++column) {
        expect_quotient(same_bits<unsigned>(a[plane * columns + column]), same_bits<unsigned>(b[row]),
                        same_bits<unsigned>(got[next++]));
      }
    }
  }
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
  for (unsigned i = 0; i < count * count; ++i) expect_quotient(values[i / count], values[i % count], got[i]);
}

}  // namespace suite::operators
