// Operations whose results depend on the operands of other threads: shuffles, votes, barriers and matrix products.

#include "instructions/reference/reference.h"

namespace suite::instructions {
namespace {

// The operands of a lane in the same warp as `one`.
const Triple& of_lane(const Form& form, const Case& one, unsigned lane) {
  return operands()[(one.thread / warp_size * warp_size) + lane].of[static_cast<unsigned>(form.row.operand)];
}

Bits shuffled(const Form& form, const Case& one) {
  const unsigned lane = one.thread % warp_size;
  const unsigned width = form.has(WORD("eights")) ? 8 : warp_size;
  const unsigned first = lane / width * width;
  const unsigned n = one.n % warp_size;
  unsigned source = first + (n % width);
  if (form.has(WORD("up"))) source = lane >= first + n ? lane - n : warp_size;
  if (form.has(WORD("down"))) source = lane + n;
  if (form.has(WORD("bfly"))) source = lane ^ n;
  const bool is_in_range = source < first + width;
  return one.index == 1 ? is_in_range : of_lane(form, one, is_in_range ? source : lane).a;
}

// One bit for each lane whose a is `value`.
Bits lanes_with(const Form& form, const Case& one, Bits value) {
  Bits lanes = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) lanes |= Bits{of_lane(form, one, lane).a == value} << lane;
  return lanes;
}

Bits voted(const Form& form, const Case& one) {
  constexpr Bits everyone = 0xffffffffU;
  const Bits ballot = lanes_with(form, one, 1);
  if (form.has(WORD("all"))) return ballot == everyone;
  if (form.has(WORD("any"))) return ballot != 0;
  return form.has(WORD("uni")) ? ballot == 0 || ballot == everyone : ballot;
}

Bits matched(const Form& form, const Case& one) {
  const Bits lanes = lanes_with(form, one, one.a);
  return form.has(WORD("any")) || lanes == 0xffffffffU ? lanes : 0;
}

Bits reduced(const Form& form, const Case& one) {
  const Bits sign = form.operand.is_signed() ? 0x80000000U : 0;
  Bits total = of_lane(form, one, 0).a;
  for (unsigned lane = 1; lane < warp_size; ++lane) {
    const Bits value = of_lane(form, one, lane).a;
    // clang-format off
    switch (form.parts[2]) {
      case word("add"): total += value; break;
      case word("and"): total &= value; break;
      case word("or"): total |= value; break;
      case word("xor"): total ^= value; break;
      case word("min"): total = (value ^ sign) < (total ^ sign) ? value : total; break;
      case word("max"): total = (value ^ sign) > (total ^ sign) ? value : total; break;
      default: refuse_unknown(form);
    }
    // clang-format on
  }
  return total & form.result.mask();
}

Bits about_lane(const Form& form, unsigned lane) {
  const std::uint32_t own = 1U << lane;
  // clang-format off
  switch (form.last_part()) {
    case word("laneid"): return lane;
    case word("lanemask_eq"): return own;
    case word("lanemask_lt"): return own - 1;
    case word("lanemask_le"): return own | (own - 1);
    case word("lanemask_gt"): return ~(own | (own - 1));
    case word("lanemask_ge"): return ~(own - 1);
    default: refuse_unknown(form);
  }
  // clang-format on
}

Bits after_barrier(const Form& form, const Case& one) {
  if (!form.has(WORD("red"))) return Case(form, one.thread ^ warp_size).a;
  Bits count = 0;
  const Operands* all = operands();
  for (unsigned thread = 0; thread < case_count; ++thread)
    count += all[thread].of[static_cast<unsigned>(Type::truth)].a;
  if (form.has(WORD("popc"))) return count;
  return form.has(WORD("and")) ? count == case_count : count > 0;
}

// Every value in a product is a whole number.
std::int64_t whole_value(const TypeFacts& type, Bits whole_register, unsigned index) {
  const Bits value = type.value_in(whole_register, index);
  if (!type.is_float()) return static_cast<std::int64_t>(type.extended(value));
  const Number number = type.format().decode(value);
  const auto magnitude = static_cast<std::int64_t>(number.significand >> (63 - number.exponent));
  return number.is_negative ? -magnitude : magnitude;
}

std::int64_t dot(const TypeFacts& type, Bits a, Bits b) {
  std::int64_t sum = 0;
  for (unsigned i = 0; i < type.values; ++i) sum += whole_value(type, a, i) * whole_value(type, b, i);
  return sum;
}

// Volta's shape. Lanes i to i + 3 and i + 16 to i + 19 make a product of their own, and each has a row and a column.
std::int64_t product_of_eight_lanes(const Form& form, const Case& one) {
  const unsigned lane = one.thread % warp_size;
  const Triple& row = of_lane(form, one, lane);
  const Triple& column = of_lane(form, one, (lane % 16 / 4 * 4) + (one.index % 4) + (one.index / 4 * 16));
  return dot(form.operand, row.a, column.b) + dot(form.operand, row.b, column.a);
}

// Four neighbouring lanes share a row of A, the row eight further on, and a column of B. ptx/tensor.def says which
// operand is in which register.
std::int64_t product_of_warp(const Form& form, const Case& one) {
  const unsigned lane = one.thread % warp_size;
  const bool is_lower_row = one.index >= 2;
  const unsigned depth = form.has(WORD("m16n8k32")) ? 32 : (form.has(WORD("m16n8k16")) ? 16 : 8);
  const bool is_deep = !form.has(WORD("m16n8k4")) && depth * form.operand.bits == 256;
  std::int64_t sum = 0;
  for (unsigned member = 0; member < 4; ++member) {
    const Triple& row = of_lane(form, one, (lane / 4 * 4) + member);
    const Triple& column = of_lane(form, one, (((lane % 4 * 2) + (one.index % 2)) * 4) + member);
    sum += dot(form.operand, is_lower_row ? row.b : row.a, column.b);
    if (is_deep) sum += dot(form.operand, is_lower_row ? row.a : row.b, column.a);
  }
  return sum;
}

// Of matrices of 16 by 16 in memory, where each lane has eight elements.
std::int64_t product_in_memory(const Form& form, const Case& one) {
  const auto element = [&](Word layout, unsigned row, unsigned column) {
    const unsigned at = layout == WORD("row") ? (row * 16) + column : (column * 16) + row;
    const Triple& cell = of_lane(form, one, at / 8);
    return whole_value(form.operand, at % 8 < 2 || at % 8 >= 6 ? cell.a : cell.b, at % 2);
  };
  const unsigned at = (one.thread % warp_size * 8) + one.index;
  std::int64_t sum = 0;
  for (unsigned k = 0; k < 16; ++k) sum += element(form.parts[2], at / 16, k) * element(form.parts[3], k, at % 16);
  return sum;
}

// Eight lanes give the lines of each matrix, and a lane receives two neighbours in a line, or in a column.
Bits loaded_from_matrix(const Form& form, const Case& one) {
  const unsigned lane = one.thread % warp_size;
  const unsigned along = (lane % 4 * 2) + (one.index % 2);
  const bool is_transposed = form.has(WORD("trans"));
  const Triple& line = of_lane(form, one, (one.index / 2 * 8) + (is_transposed ? along : lane / 4));
  const unsigned column = is_transposed ? lane / 4 : along;
  return form.result.value_in(column < 4 ? line.a : line.b, column % 4);
}

}  // namespace

Expected expect_cooperation(const Form& form, const Case& one) {
  // clang-format off
  switch (form.operation()) {
    case word("shfl"): return shuffled(form, one);
    case word("vote"): return voted(form, one);
    case word("match"): return matched(form, one);
    case word("redux"): return reduced(form, one);
    case word("lane"): return about_lane(form, one.thread % warp_size);
    default: return after_barrier(form, one);
  }
  // clang-format on
}

Expected expect_matrix(const Form& form, const Case& one) {
  if (form.operation() == WORD("ldmatrix")) return loaded_from_matrix(form, one);
  const TypeFacts& type = form.result;
  const auto in_registers = form.has(WORD("m8n8k4")) ? product_of_eight_lanes : product_of_warp;
  const auto product = form.operation() == WORD("wmma") ? product_in_memory : in_registers;
  const std::int64_t sum = whole_value(type, one.c, one.index % type.values) + product(form, one);
  if (!type.is_float()) return static_cast<Bits>(sum) & type.mask();
  if (sum == 0) return {type.format().sign(), 0};
  return type.format().encode(from_integer(static_cast<Bits>(sum < 0 ? -sum : sum), sum < 0), form.rounding);
}

}  // namespace suite::instructions
