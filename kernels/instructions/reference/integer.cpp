// Integer arithmetic and bit operations. Operands are first extended to 64 bits, by their sign if they have one.

#include "instructions/reference/reference.h"

namespace suite::instructions {
namespace {

bool is_negative(const TypeFacts& type, Bits value) {
  return type.is_signed() && value >> 63U != 0;
}

bool is_below(const TypeFacts& type, Bits a, Bits b) {
  return type.is_signed() ? static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b) : a < b;
}

Bits absolute(const TypeFacts& type, Bits value) {
  return is_negative(type, value) ? 0 - value : value;
}

Bits shifted_right(const TypeFacts& type, Bits value, unsigned count) {
  const Bits fill = is_negative(type, value) ? ~Bits{0} : 0;
  return count >= 64 ? fill : fill ^ ((fill ^ value) >> count);
}

Bits lowest_bits(unsigned count) {
  return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1;
}

Bits multiplied(const Form& form, Bits a, Bits b) {
  const TypeFacts& type = form.operand;
  if (!form.has(WORD("hi"))) return a * b;
  if (type.bits < 64) return a * b >> type.bits;
  return multiply_high(a, b) - (is_negative(type, a) ? b : 0) - (is_negative(type, b) ? a : 0);
}

Bits saturated(const Form& form, Bits value) {
  if (!form.has(WORD("sat")) || form.operand.extended(value) == value) return value;
  return (form.operand.mask() / 2) + (value >> 63U);
}

Expected divided(const Form& form, Bits a, Bits b) {
  const TypeFacts& type = form.operand;
  const bool overflows = type.is_signed() && b == ~Bits{0} && absolute(type, a) > type.mask() / 2;
  if (b == 0 || overflows) return Expected::anything();
  const Bits size = absolute(type, a) / absolute(type, b);
  const Bits quotient = is_negative(type, a) != is_negative(type, b) ? 0 - size : size;
  return (form.operation() == WORD("div") ? quotient : a - (quotient * b)) & type.mask();
}

bool holds(const Form& form, Bits a, Bits b) {
  // clang-format off
  switch (form.parts[1]) {
    case word("eq"): return a == b;
    case word("ne"): return a != b;
    case word("lt"): return is_below(form.operand, a, b);
    case word("le"): return !is_below(form.operand, b, a);
    case word("gt"): return is_below(form.operand, b, a);
    case word("ge"): return !is_below(form.operand, a, b);
    default: refuse_unknown(form);
  }
  // clang-format on
}

// The three chains of WITH_CARRY and CARRIES in ptx/integer.def. A carry takes no notice of signs.
Bits carried(const Form& form, const Case& one) {
  const Bits mask = form.operand.mask();
  const Bits a = one.a & mask;
  const Bits b = one.b & mask;
  const Bits c = one.c & mask;
  const auto carries = [&](Bits x, Bits y, bool in) { return x > mask - y || (in && x == mask - y); };
  if (form.operation() == WORD("madc")) {
    const Bits high = multiplied(form, form.operand.extended(a), form.operand.extended(b));
    return high + (a * b) + c + carries(a * b & mask, c, false);
  }
  if (form.operation() == WORD("addc")) {
    const bool first = carries(a, b, false);
    return (a + b) + (b + c + first) + carries(b, c, first);
  }
  const bool first = a < b;
  return (a - b) - (b - c - first) - (b < c || (first && b == c));
}

Bits highest_bit(const Form& form, Bits a) {
  const unsigned zeros = leading_zeros(is_negative(form.operand, a) ? ~a : a);
  if (zeros == 64) return ~Bits{0};
  return form.has(WORD("shiftamt")) ? zeros - (64 - form.operand.bits) : 63 - zeros;
}

Bits extracted(const TypeFacts& type, Bits a, unsigned position, unsigned length) {
  const Bits field = shifted_right(type, a, position) & lowest_bits(length);
  const bool extends = type.is_signed() && length > 0 && (shifted_right(type, a, position + length - 1) & 1U) != 0;
  return extends ? field | ~lowest_bits(length) : field;
}

Bits inserted(Bits a, Bits b, unsigned position, unsigned length) {
  if (position >= 64) return b;
  const Bits place = lowest_bits(length) << position;
  return (b & ~place) | ((a << position) & place);
}

Bits counted_or_reversed(const Form& form, Bits a) {
  Bits ones = 0;
  Bits reversed = 0;
  for (unsigned i = 0; i < form.operand.bits; ++i, a >>= 1U) {
    ones += a & 1U;
    reversed = (reversed << 1U) | (a & 1U);
  }
  return form.operation() == WORD("popc") ? ones : reversed;
}

Bits funnelled(const Form& form, Bits pair, unsigned count) {
  count = form.has(WORD("wrap")) ? count % 32 : (count > 32 ? 32 : count);
  return form.has(WORD("l")) ? pair << count >> 32U : pair >> count;
}

// Each of four nibbles picks a byte, or with its top bit that byte's sign.
Bits permuted(Bits pair, Bits nibbles) {
  Bits result = 0;
  for (unsigned i = 0; i < 4; ++i, nibbles >>= 4U) {
    const Bits byte = (pair >> (8 * (nibbles & 7U))) & 0xffU;
    result |= ((nibbles & 8U) == 0 ? byte : (byte >> 7U) * 0xffU) << (8 * i);
  }
  return result;
}

Bits dot_product(const Form& form, const Case& one) {
  const TypeFacts& of_a = form.operand;
  const TypeFacts& of_b = facts_of(form.last_part() == WORD("s32") ? Type::s8 : Type::u8);
  const unsigned first = form.has(WORD("hi")) ? 2 : 0;
  Bits sum = one.c;
  for (unsigned i = 0; i < of_a.values; ++i)
    sum += of_a.extended(of_a.value_in(one.a, i)) * of_b.extended(of_b.value_in(one.b, first + i));
  return sum;
}

Bits computed(const Form& form, const Case& one, Bits a, Bits b) {
  const TypeFacts& type = form.operand;
  const Bits c = one.c;
  // clang-format off
  switch (form.operation()) {
    case word("add"): return saturated(form, a + b);
    case word("sub"): return saturated(form, a - b);
    case word("mul"): return multiplied(form, a, b);
    case word("mad"): return multiplied(form, a, b) + c;
    case word("mul24"): return extracted(type, a, 0, 24) * extracted(type, b, 0, 24);
    case word("addc"):
    case word("subc"):
    case word("madc"): return carried(form, one);
    case word("sad"): return c + (is_below(type, a, b) ? b - a : a - b);
    case word("abs"): return absolute(type, a);
    case word("neg"): return 0 - a;
    case word("min"): return is_below(type, a, b) ? a : b;
    case word("max"): return is_below(type, a, b) ? b : a;
    case word("setp"): return holds(form, a, b);
    case word("selp"): return one.n < one.m ? a : b;
    case word("mov"): return a;
    case word("and"): return a & b;
    case word("or"): return a | b;
    case word("xor"): return a ^ b;
    case word("not"): return ~a;
    case word("cnot"): return a == 0;
    case word("lop3"): return (a & b) | (~a & c);
    case word("shl"): return one.n >= 64 ? 0 : a << one.n;
    case word("shr"): return shifted_right(type, a, one.n);
    case word("shf"): return funnelled(form, (b << 32U) | a, one.n);
    case word("prmt"): return permuted((b << 32U) | a, c);
    case word("clz"): return leading_zeros(a) - (64 - type.bits);
    case word("bfind"): return highest_bit(form, a);
    case word("popc"):
    case word("brev"): return counted_or_reversed(form, a);
    case word("bfe"): return extracted(type, a, one.n, one.m);
    case word("bfi"): return inserted(a, b, one.n, one.m);
    case word("bmsk"): return inserted(~Bits{0}, 0, one.n, one.m);
    case word("dp2a"):
    case word("dp4a"): return dot_product(form, one);
    default: refuse_unknown(form);
  }
  // clang-format on
}

}  // namespace

Expected expect_integer(const Form& form, const Case& one) {
  const Bits a = form.operand.extended(form.operand.value_in(one.a, one.index));
  const Bits b = form.operand.extended(form.operand.value_in(one.b, one.index));
  if (form.operation() == WORD("div") || form.operation() == WORD("rem")) return divided(form, a, b);
  const Bits value = computed(form, one, a, b);
  return form.last_part() == WORD("pred") ? value >> 63U : value & form.result.mask();  // of the operands' signs
}

}  // namespace suite::instructions
