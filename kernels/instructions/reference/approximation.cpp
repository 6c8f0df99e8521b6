// Special functions and approximate division, held to the errors that the PTX manual and the CUDA programming guide
// state, or on AMD to those of its math library, OCML. The true value comes from the host's math library, in double
// precision.

#include <math.h>  // NOLINT(modernize-deprecated-headers)

#include "instructions/reference/reference.h"

namespace suite::instructions {
namespace {

constexpr double pi = 3.14159265358979323846;

struct Approximation {
  double value;
  double relative_error;
  double absolute_error = 0;
  bool is_specified = true;
};

Approximation sine_or_cosine(double value, double angle) {
  return {value, 0, exp2(fabs(angle) <= 2 * pi ? -20.5 : -14.7), fabs(angle) <= 100 * pi};
}

Approximation logarithm(double value, double of, double absolute_near_one, double relative_elsewhere) {
  return of >= 0.5 && of <= 2 ? Approximation{value, 0, absolute_near_one} : Approximation{value, relative_elsewhere};
}

Approximation of_short_float(const Form& form, double a) {
  const bool is_half = form.operand.family == Family::f16;
  if (form.operation() == WORD("tanh")) return {tanh(a), 0, exp2(is_half ? -10.987 : -8)};
  if (form.operation() == WORD("ex2")) return {exp2(a), exp2(is_half ? -9.9 : -7)};
  refuse_unknown(form);
}

// The host's own result may be one unit in the last place off, which is allowed for.
Approximation of_double(const Form& form, double a, double b) {
  constexpr double ulp = 0x1p-52;
  const double error = form.flushes ? 0x1p-18 : 3 * ulp;  // .ftz forms read and write only 20 bits of fraction
  // clang-format off
  switch (form.operation()) {
    case word("div"): return {a / b, error, 0, fabs(b) <= 0x1p1022};  // as a * (1 / b)
    case word("sqrt"): return {sqrt(a), error};
    case word("rcp"): return {1 / a, error};
    case word("rsqrt"): return {1 / sqrt(a), form.row.is_cxx ? error : 0x1p-18};
    case word("exp"): return {exp(a), error};
    case word("log"): return {log(a), error};
    default: refuse_unknown(form);
  }
  // clang-format on
}

Approximation of_single(const Form& form, double a, double b) {
  constexpr double ulp = 0x1p-23;
  const bool is_fast = form.flags.fast_math;
  const bool is_close = form.row.is_cxx && !form.flags.approximates_sine_and_logarithm;
  const bool takes_any_divisor = form.has(WORD("full")) || (form.row.is_cxx && !is_fast);
  const auto is_in_range = [&](double x) { return takes_any_divisor || (fabs(x) >= 0x1p-126 && fabs(x) <= 0x1p126); };
  // clang-format off
  switch (form.operation()) {
    case word("div"): return {a / b, 2 * ulp, 0, is_in_range(b)};
    case word("rcp"): return {1 / a, (form.row.is_cxx ? 2 : 1) * ulp};
    case word("sqrt"): return {sqrt(a), (form.row.is_cxx ? 3 : 1) * ulp};
    case word("rsqrt"): return {1 / sqrt(a), form.row.is_cxx ? 2 * ulp : exp2(-22.9)};
    case word("ex2"): return {exp2(a), 2.5 * ulp};  // two from the rounded result
    case word("exp"): return {exp(a), (2.5 + (is_fast ? fabs(1.173 * a) : 0)) * ulp};
    case word("lg2"): return logarithm(log2(a), a, 0x1p-22, 0x1p-22);
    case word("log"): return is_close ? Approximation{log(a), 1.5 * ulp}
                                      : logarithm(log(a), a, exp2(-21.41), 3.5 * ulp);
    case word("sin"): return is_close ? Approximation{sin(a), 2.5 * ulp} : sine_or_cosine(sin(a), a);
    case word("cos"): return sine_or_cosine(cos(a), a);
    case word("tanh"): return {tanh(a), form.row.is_cxx && !is_fast ? 2.5 * ulp : 0x1p-11};
    default: refuse_unknown(form);
  }
  // clang-format on
}

// OCML's guide gives the bounds of its functions, and HIP's reference that of sqrt. Neither bounds the fast functions,
// which are held to what OpenCL asks of them. For doubles the host's own error is allowed for.
Approximation on_amd(const Form& form, double a, double b) {
  const bool is_single = form.operand.bits == 32;
  const auto ulps = [&](double count) { return is_single ? count * 0x1p-23 : (count + 1) * 0x1p-52; };
  const bool is_fast = form.flags.assumes_finite;
  const bool is_rough = form.flags.approximates_sine_and_logarithm;
  // With -ffast-math a root of a double may be the bare instruction, which is only as exact as one of a float.
  const auto of_root = [&](double count) { return is_fast && !is_single ? 0x1p-22 : ulps(count); };
  // clang-format off
  switch (form.operation()) {
    case word("div"): return {a / b, ulps(2.5), 0, !is_fast || fabs(b) <= (is_single ? 0x1p126 : 0x1p1022)};
    case word("rcp"): return {1 / a, ulps(2.5)};
    case word("sqrt"): return {sqrt(a), of_root(form.flags.approximates_square_root ? 3 : 1)};
    case word("rsqrt"): return {1 / sqrt(a), of_root(2)};
    case word("exp"): return {exp(a), ulps(3 + (form.flags.fast_math ? fabs(2 * a) : 0))};
    case word("log"): return is_rough ? logarithm(log(a), a, 0x1p-21, ulps(3)) : Approximation{log(a), ulps(3)};
    case word("sin"): return {sin(a), is_rough ? 0 : ulps(4), is_rough ? 0x1p-11 : 0, !is_rough || fabs(a) <= pi};
    case word("tanh"): return {tanh(a), form.flags.fast_math ? 0x1p-11 : ulps(5)};
    default: refuse_unknown(form);
  }
  // clang-format on
}

Approximation bound_of(const Form& form, double a, double b) {
  if (is_amd) return on_amd(form, a, b);
  if (form.operand.bits == 16) return of_short_float(form, a);
  return form.operand.bits == 32 ? of_single(form, a, b) : of_double(form, a, b);
}

}  // namespace

Expected expect_approximation(const Form& form, const Case& one) {
  const TypeFacts& type = form.operand;
  const Format format = type.format();
  const Bits a_bits = type.value_in(one.a, one.index);
  // A program linked with -ffast-math has its own subnormal doubles flushed, so the host cannot judge those.
  const bool is_unsure_of_subnormals = form.flags.flushes_subnormals || (type.bits == 64 && !form.flushes);
  if (is_unsure_of_subnormals && (format.is_subnormal(a_bits) || format.is_subnormal(one.b)))
    return Expected::anything();

  const double a = to_double(float_operand(form, a_bits));
  const double b = to_double(float_operand(form, type.value_in(one.b, one.index)));
  const Approximation bound = bound_of(form, a, b);
  const Number value = from_double(bound.value);
  if (!bound.is_specified || (type.bits == 64 && fabs(bound.value) < 0x1p-960)) return Expected::anything();
  if (value.kind > Number::finite) return format.encode(value, Rounding::nearest_even);

  // Among subnormals a unit in the last place stops shrinking.
  const double size =
      value.kind == Number::zero ? 0 : fmax(fabs(bound.value), to_double(format.decode(format.smallest_normal())));
  const double error = bound.absolute_error + (size == 0 ? 0 : size * bound.relative_error);
  Bits lowest = format.encode(from_double(-(error - bound.value)), Rounding::down);
  Bits highest = format.encode(from_double(bound.value + error), Rounding::up);
  if (form.flags.flushes_subnormals && size < 0x1p-125) return Expected::anything();
  if (form.flushes && format.is_subnormal(lowest)) lowest = format.sign();
  if (form.flushes && format.is_subnormal(highest)) highest = 0;
  return {lowest, highest};
}

}  // namespace suite::instructions
