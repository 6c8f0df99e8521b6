// Floating-point operations and conversions whose results are defined to the last bit.

#include "instructions/reference/reference.h"

namespace suite::instructions {
namespace {

constexpr Number unity{Number::finite, false, 0, Bits{1} << 63U};

Number negated(Number number) {
  number.is_negative = !number.is_negative;
  return number;
}

Number product(const Number& a, const Number& b) {
  return multiply_add(a, b, {Number::zero, true}, Rounding::nearest_even);  // adding -0 changes nothing
}

// All values between two results that are both allowed.
Expected either(const Format& format, Bits one, Bits other) {
  const Number first = format.decode(one);
  const Number second = format.decode(other);
  if (first.kind == Number::nan || second.kind == Number::nan) return one == other ? one : Expected::anything();
  const bool is_ordered = is_less(first, second) || (!is_less(second, first) && first.is_negative);
  return is_ordered ? Expected(one, other) : Expected(other, one);
}

bool compares(const Form& form, const Number& a, const Number& b) {
  const bool is_unordered = a.kind == Number::nan || b.kind == Number::nan;
  const bool less = !is_unordered && is_less(a, b);
  const bool greater = !is_unordered && is_less(b, a);
  const bool equal = !is_unordered && !less && !greater;
  // clang-format off
  switch (form.parts[1]) {
    case word("eq"): return equal;
    case word("ne"): return less || greater;
    case word("lt"): return less;
    case word("le"): return less || equal;
    case word("gt"): return greater;
    case word("ge"): return greater || equal;
    case word("equ"): return !less && !greater;
    case word("neu"): return !equal;
    case word("ltu"): return !greater && !equal;
    case word("leu"): return !greater;
    case word("gtu"): return !less && !equal;
    case word("geu"): return !less;
    case word("num"): return !is_unordered;
    case word("nan"): return is_unordered;
    default: refuse_unknown(form);
  }
  // clang-format on
}

bool is_of_class(const Form& form, Bits value) {
  const Number::Kind kind = form.operand.format().decode(value).kind;
  // clang-format off
  switch (form.parts[1]) {
    case word("finite"): return kind < Number::infinite;
    case word("infinite"): return kind == Number::infinite;
    case word("number"): return kind != Number::nan;
    case word("notanumber"): return kind == Number::nan;
    case word("subnormal"): return form.operand.format().is_subnormal(value);
    default: refuse_unknown(form);
  }
  // clang-format on
}

Expected least_or_greatest(const Form& form, const Number& a, const Number& b) {
  if (a.kind == Number::nan || b.kind == Number::nan)
    return float_result(form, (a.kind == Number::nan) == form.has(WORD("NaN")) ? a : b);
  // Not every version of the manual says which zero is less.
  if (a.kind == Number::zero && b.kind == Number::zero) return {form.result.format().sign(), 0};
  return float_result(form, is_less(a, b) == (form.operation() == WORD("min")) ? a : b);
}

// C++'s b * c + a, which a compiler may fuse unless it is told not to.
Expected fused_or_not(const Form& form, const Number& a, const Number& b, const Number& c) {
  const Format format = form.result.format();
  const Bits rounded_product = format.encode(product(b, c), form.rounding);
  const Expected apart = float_result(form, multiply_add(format.decode(rounded_product), unity, a, form.rounding));
  const Expected fused = float_result(form, multiply_add(b, c, a, form.rounding));
  const bool may_flush = form.flags.flushes_subnormals && format.is_subnormal(rounded_product);
  if (may_flush || apart.is_anything || fused.is_anything) return Expected::anything();
  return form.flags.never_fuses ? apart : either(format, apart.lowest, fused.lowest);
}

// With -ftz the compiler chooses which operations flush.
bool may_flush(const Form& form, const Case& one) {
  const Format format = form.operand.format();
  return form.flags.flushes_subnormals && form.operand.is_float() &&
         (format.is_subnormal(one.a) || format.is_subnormal(one.b) || format.is_subnormal(one.c));
}

// Out of range, a conversion to an integer gives the nearest one that there is.
Bits clamped(const TypeFacts& type, const Number& whole) {
  const Bits highest = type.is_signed() ? type.mask() / 2 : type.mask();
  const Bits limit = whole.is_negative ? (type.is_signed() ? highest + 1 : 0) : highest;
  Bits magnitude = limit;
  if (whole.kind == Number::zero) magnitude = 0;
  if (whole.kind == Number::finite && whole.exponent < 64) magnitude = whole.significand >> (63 - whole.exponent);
  if (magnitude > limit) magnitude = limit;
  return (whole.is_negative ? 0 - magnitude : magnitude) & type.mask();
}

}  // namespace

Number float_operand(const Form& form, Bits value) {
  const Format format = form.operand.format();
  return format.decode(form.flushes && format.is_subnormal(value) ? value & format.sign() : value);
}

Expected float_result(const Form& form, const Number& exact) {
  const Format format = form.result.format();
  const Bits value = format.encode(exact, form.rounding);
  const Bits zero = value & format.sign();
  const bool is_nan = exact.kind == Number::nan;
  if (form.has(WORD("sat")) || (form.has(WORD("relu")) && !is_nan)) {
    if (is_nan || exact.is_negative) return {format.sign(), 0};
    if (form.has(WORD("sat")) && is_less(unity, exact)) return format.encode(unity, form.rounding);
  }
  if (!is_nan && format.magnitude(value) > format.largest() && form.has(WORD("satfinite")))
    return zero | format.largest();
  if (exact.kind != Number::finite || format.magnitude(value) > format.smallest_normal()) return value;
  if (form.flags.flushes_subnormals) return Expected::anything();
  if (!form.flushes) return value;
  if (format.magnitude(value) < format.smallest_normal()) return zero;
  // The manual does not say whether a result is flushed before it is rounded.
  return format.is_subnormal(format.encode(exact, Rounding::toward_zero)) ? either(format, zero, value) : value;
}

Expected expect_float(const Form& form, const Case& one) {
  if (may_flush(form, one)) return Expected::anything();
  const TypeFacts& type = form.operand;
  Number a = float_operand(form, type.value_in(one.a, one.index));
  Number b = float_operand(form, type.value_in(one.b, one.index));
  const auto c = [&] { return float_operand(form, type.value_in(one.c, one.index)); };
  const Rounding rounding = form.rounding;
  // clang-format off
  switch (form.operation()) {
    case word("add"): return float_result(form, multiply_add(a, unity, b, rounding));
    case word("sub"): return float_result(form, multiply_add(a, unity, negated(b), rounding));
    case word("mul"): return float_result(form, product(a, b));
    case word("mad"):
    case word("fma"): return float_result(form, multiply_add(a, b, c(), rounding));
    case word("mul_add"): return fused_or_not(form, a, b, c());
    case word("div"): return float_result(form, divide(a, b));
    case word("rcp"): return float_result(form, divide(unity, a));
    case word("sqrt"): return float_result(form, square_root(a));
    case word("neg"): return float_result(form, negated(a));
    case word("abs"): a.is_negative = false; return float_result(form, a);
    case word("copysign"): b.is_negative = a.is_negative; return float_result(form, b);
    case word("min"):
    case word("max"): return least_or_greatest(form, a, b);
    case word("mov"): return one.a;
    case word("selp"): return one.n < one.m ? one.a : one.b;
    case word("set"): return float_result(form, compares(form, a, b) ? unity : Number());
    case word("setp"): return Bits{compares(form, a, b)};
    case word("testp"): return Bits{is_of_class(form, one.a)};
    default: refuse_unknown(form);
  }
  // clang-format on
}

Expected expect_conversion(const Form& form, const Case& one) {
  if (may_flush(form, one)) return Expected::anything();
  const TypeFacts& from = *form.last_type;
  const TypeFacts& to = form.result;
  const Bits value = from.values < to.values ? (one.index == 0 ? one.a : one.b) : from.value_in(one.a, one.index);
  if (!from.is_float()) {
    const Bits wide = from.extended(value);
    if (!to.is_float() && !form.has(WORD("sat"))) return wide & to.mask();
    const bool is_negative = from.is_signed() && wide >> 63U != 0;
    const Number whole = from_integer(is_negative ? 0 - wide : wide, is_negative);
    return to.is_float() ? float_result(form, whole) : clamped(to, whole);
  }
  // Here .ftz is only for single precision.
  const Number number = from.bits == 32 ? float_operand(form, value) : from.format().decode(value);
  if (!to.is_float())
    return number.kind == Number::nan ? Expected::anything() : clamped(to, round_to_whole(number, form.rounding));
  const bool is_to_whole =
      form.has(WORD("rni")) || form.has(WORD("rzi")) || form.has(WORD("rmi")) || form.has(WORD("rpi"));
  if (form.flushes && to.bits != 32) return to.format().encode(number, form.rounding);
  return float_result(form, is_to_whole ? round_to_whole(number, form.rounding) : number);
}

}  // namespace suite::instructions
