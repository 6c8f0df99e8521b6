// Matrix products and loads. ptx/tensor.def says which operand is in which register.

#include "instructions/reference/reference.h"

namespace suite::instructions {
namespace {

// Every float in a product is a small whole number other than 0.
std::int64_t whole_value(const TypeFacts& type, Bits whole_register, unsigned index) {
  const Bits value = type.value_in(whole_register, index);
  if (!type.is_float()) return static_cast<std::int64_t>(type.extended(value));
  const Format format = type.format();
  const Bits exponent = (format.magnitude(value) >> format.fraction_bits()) + 1 - (1U << (format.exponent_bits - 1));
  const Bits significand = (value & (format.smallest_normal() - 1)) | format.smallest_normal();
  const auto magnitude = static_cast<std::int64_t>(significand >> (format.fraction_bits() - exponent));
  return (value & format.sign()) != 0 ? -magnitude : magnitude;
}

std::int64_t dot(const TypeFacts& type, Bits a, Bits b) {
  std::int64_t sum = 0;
  for (unsigned i = 0; i < type.values; ++i) sum += whole_value(type, a, i) * whole_value(type, b, i);
  return sum;
}

// Volta's shape. Lanes i to i + 3 and i + 16 to i + 19 make a product of their own, and each has a row and a column.
std::int64_t product_of_eight_lanes(const Form& form, const Case& one) {
  const Triple& column = one.of_lane((one.thread % 16 / 4 * 4) + (one.index % 4) + (one.index / 4 * 16));
  return dot(form.operand, one.a, column.b) + dot(form.operand, one.b, column.a);
}

// Four neighbouring lanes share a row of A, the row eight further on, and a column of B.
std::int64_t product_of_warp(const Form& form, const Case& one) {
  const unsigned lane = one.thread % warp_size;
  const bool is_lower_row = one.index >= 2;
  const unsigned bits = form.operand.bits;
  const bool has_two_of_b = form.has(bits == 8 ? WORD("m16n8k32") : (bits == 16 ? WORD("m16n8k16") : WORD("m16n8k8")));
  std::int64_t sum = 0;
  for (unsigned member = 0; member < 4; ++member) {
    const Triple& row = one.of_lane((lane / 4 * 4) + member);
    const Triple& column = one.of_lane((((lane % 4 * 2) + (one.index % 2)) * 4) + member);
    sum += dot(form.operand, is_lower_row ? row.b : row.a, column.b);
    if (has_two_of_b) sum += dot(form.operand, is_lower_row ? row.a : row.b, column.a);
  }
  return sum;
}

// For wmma, whose result is 16 by 16. The inputs lie in the warp's cells, and each lane has eight results.
std::int64_t product_in_memory(const Form& form, const Case& one) {
  const TypeFacts& type = form.operand;
  const unsigned depth = type.bits == 32 ? 8 : 16;
  const auto element = [&](bool is_along_k, unsigned line, unsigned k) {
    const unsigned bit = (is_along_k ? (line * depth) + k : (k * 16) + line) * type.bits;
    const Triple& cell = one.of_lane(bit / 128);
    return whole_value(type, (bit % 128 < 32 || bit % 128 >= 96 ? cell.a : cell.b) >> (bit % 32), 0);
  };
  const unsigned at = (one.thread % warp_size * 8) + one.index;
  std::int64_t sum = 0;
  for (unsigned k = 0; k < depth; ++k)
    sum += element(form.parts[2] == WORD("row"), at / 16, k) * element(form.parts[3] == WORD("col"), at % 16, k);
  return sum;
}

// Eight lanes give the lines of each matrix, and a lane receives two neighbours in a line, or in a column.
Bits loaded_from_matrix(const Form& form, const Case& one) {
  const unsigned lane = one.thread % warp_size;
  const unsigned along = (lane % 4 * 2) + (one.index % 2);
  const bool is_transposed = form.has(WORD("trans"));
  const Triple& line = one.of_lane((one.index / 2 * 8) + (is_transposed ? along : lane / 4));
  const unsigned column = is_transposed ? lane / 4 : along;
  return form.result.value_in(column < 4 ? line.a : line.b, column % 4);
}

}  // namespace

Expected expect_matrix(const Form& form, const Case& one) {
  if (form.operation() == WORD("ldmatrix")) return loaded_from_matrix(form, one);
  const TypeFacts& type = form.result;
  const auto in_registers = form.has(WORD("m8n8k4")) && type.bits == 16 ? product_of_eight_lanes : product_of_warp;
  const auto product = form.operation() == WORD("wmma") ? product_in_memory : in_registers;
  const std::int64_t sum = whole_value(type, one.c, one.index % type.values) + product(form, one);
  if (!type.is_float()) return static_cast<Bits>(sum) & type.mask();
  if (sum == 0) return {type.format().sign(), 0};
  return type.format().encode(from_integer(static_cast<Bits>(sum < 0 ? -sum : sum), sum < 0), form.rounding);
}

}  // namespace suite::instructions
