#include "instructions/reference/reference.h"

#include "harness/check.h"

namespace suite::instructions {
namespace {

constexpr TypeFacts type_facts[] = {
#define SUITE_TYPE(name, family, kind, ...) {#name, Family::family, TypeFacts::kind, __VA_ARGS__},
#include "instructions/types.def"
#undef SUITE_TYPE
};

// Floats in their order, with -0 just below +0.
Bits rank_of(const Format& format, Bits value) {
  return (value & format.sign()) != 0 ? format.sign() - 1 - format.magnitude(value) : format.sign() + value;
}

bool is_approximate(const Form& form) {
  switch (form.operation()) {
    case word("exp"):
    case word("log"):
    case word("sin"):
    case word("tanh"):
    case word("rsqrt"):
      return true;
    case word("div"):
    case word("rcp"):
      return form.flags.approximates_division || form.flags.assumes_finite || form.has(WORD("approx")) ||
             form.has(WORD("full"));
    case word("sqrt"):
      if (is_amd && form.row.is_cxx) return true;
      return form.flags.approximates_square_root || form.flags.assumes_finite || form.has(WORD("approx"));
    default:
      return form.has(WORD("approx"));
  }
}

Expected expect_as_on_host(const Form& form, const Case& one) {
  return form.row.on_host(one.a, one.b, one.c) & form.result.mask();
}

bool is_finite(const TypeFacts& type, Bits value) {
  return !type.is_float() || type.format().magnitude(value & type.mask()) <= type.format().largest();
}

// A floating-point row in C++, from a compiler that may assume finite numbers and ignore the sign of zero.
Expected expect_if_finite(const Form& form, const Case& one) {
  if (!is_finite(form.operand, one.a) || !is_finite(form.operand, one.b) || !is_finite(form.result, one.c))
    return Expected::anything();
  const bool is_conversion = form.operation() == WORD("cvt");
  Expected expected =
      (is_conversion ? expect_conversion : (is_approximate(form) ? expect_approximation : expect_float))(form, one);
  if (!form.result.is_float()) return expected;
  if (!is_finite(form.result, expected.lowest) || !is_finite(form.result, expected.highest))
    return Expected::anything();
  const Bits negative_zero = form.result.format().sign();
  if (expected.lowest == 0) expected.lowest = negative_zero;
  if (expected.highest == negative_zero) expected.highest = 0;
  return expected;
}

}  // namespace

const TypeFacts& facts_of(Type type) {
  return type_facts[static_cast<unsigned>(type)];
}

Form::Form(const Row& its_row, const FloatFlags& of_preset)
    : row(its_row), result(facts_of(row.result)), operand(facts_of(row.operand)) {
  for (const char* letter = row.form; *letter != '\0'; ++letter) {
    if (letter == row.form || letter[-1] == '.' || letter[-1] == ' ') parts[part_count++] = word(letter);
  }
  last_type = &operand;
  for (const TypeFacts& type : type_facts) {
    if (word(type.name) == last_part()) last_type = &type;
  }
  if (has(WORD("rna"))) rounding = Rounding::nearest_away;
  if (has(WORD("rz")) || has(WORD("rzi"))) rounding = Rounding::toward_zero;
  if (has(WORD("rm")) || has(WORD("rmi"))) rounding = Rounding::down;
  if (has(WORD("rp")) || has(WORD("rpi"))) rounding = Rounding::up;
  flushes = has(WORD("ftz"));
  if (!row.is_cxx) return;
  // The other flags apply only to single precision.
  if (row.operand == Type::f32 || row.result == Type::f32) flags = of_preset;
  flags.never_fuses = of_preset.never_fuses;
  flags.assumes_finite = of_preset.assumes_finite;
}

Case::Case(const Form& form, unsigned its_thread)
    : warp(operands() + (its_thread / warp_size * warp_size)),
      operand_type(static_cast<unsigned>(form.row.operand)),
      thread(its_thread) {
  const Operands& all = warp[thread % warp_size];
  a = all.of[operand_type].a;
  b = all.of[operand_type].b;
  c = all.of[static_cast<unsigned>(form.row.result)].c;
  n = static_cast<unsigned>(all.of[static_cast<unsigned>(Type::count)].a);
  m = static_cast<unsigned>(all.of[static_cast<unsigned>(Type::count)].b);
}

bool Expected::allows(const TypeFacts& type, Bits value) const {
  if (is_anything || value == lowest) return true;
  if (!type.is_float()) return false;
  const Format format = type.format();
  if (format.is_nan(lowest) || format.is_nan(value)) return format.is_nan(lowest) && format.is_nan(value);
  return rank_of(format, lowest) <= rank_of(format, value) && rank_of(format, value) <= rank_of(format, highest);
}

Reference reference_for(const Form& form) {
  if (form.row.on_host != nullptr) return expect_as_on_host;
  if (form.flags.assumes_finite) return expect_if_finite;
  switch (form.operation()) {
    case word("cvt"):
      return expect_conversion;
    case word("ld"):
    case word("st"):
    case word("atom"):
    case word("red"):
      return expect_memory;
    case word("mma"):
    case word("wmma"):
    case word("ldmatrix"):
      return expect_matrix;
    case word("shfl"):
    case word("vote"):
    case word("match"):
    case word("redux"):
    case word("lane"):
    case word("bar"):
    case word("barrier"):
      return expect_cooperation;
    default:
      if (!form.operand.is_float()) return expect_integer;
      return is_approximate(form) ? expect_approximation : expect_float;
  }
}

void refuse_unknown(const Form& form) {
  fail("the suite has no reference for %s", form.row.form);
}

}  // namespace suite::instructions
