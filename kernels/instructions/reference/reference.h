// What each row should give, worked out on the CPU from the row's form, as the PTX manual defines it.
#pragma once

#include <type_traits>

#include "harness/float_flags.h"
#include "instructions/reference/soft_float.h"

namespace suite::instructions {

// A part of a form, such as "add" or "rz", as a number that `switch` takes (FNV-1a).
using Word = std::uint32_t;
constexpr Word word(const char* text) {
  Word hash = 2166136261U;
  for (; *text != '\0' && *text != '.' && *text != ' '; ++text) hash = (hash ^ static_cast<Word>(*text)) * 16777619U;
  return hash;
}

// Types of one family take the same operands. A `small` family has only small whole numbers, whose sums are exact.
enum class Family : std::uint8_t {
  integer16,
  integer32,
  integer64,
  f16,
  bf16,
  f32,
  f64,
  small_f16,
  small_bf16,
  small_f32,
  small_f64,
  truth,  // 0 or 1
  count,  // of bits or of lanes
};

struct TypeFacts {
  enum Kind : std::uint8_t { signed_integer, unsigned_integer, floating };
  const char* name;
  Family family;
  Kind kind;
  unsigned bits;
  unsigned values;  // in one register
  unsigned exponent_bits;

  bool is_float() const { return kind == floating; }
  bool is_signed() const { return kind == signed_integer; }
  Format format() const { return {bits, exponent_bits}; }
  Bits mask() const { return ~Bits{0} >> (64 - bits); }
  Bits value_in(Bits whole_register, unsigned index) const { return (whole_register >> (index * bits)) & mask(); }
  // To 64 bits, by its sign if it has one.
  Bits extended(Bits value) const {
    return is_signed() && (value & mask()) > mask() / 2 ? value | ~mask() : value & mask();
  }
};

const TypeFacts& facts_of(Type type);

// A row, with its form taken apart.
struct Form {
  Form(const Row& its_row, const FloatFlags& of_preset);

  bool has(Word part) const {
    for (unsigned i = 1; i < part_count; ++i) {
      if (parts[i] == part) return true;
    }
    return false;
  }
  Word operation() const { return parts[0]; }
  Word last_part() const { return parts[part_count - 1]; }

  const Row& row;
  const TypeFacts& result;
  const TypeFacts& operand;
  const TypeFacts* last_type = nullptr;  // the one that the form ends in, which may be narrower than its register
  FloatFlags flags;                      // none, unless the row is in C++
  Word parts[12] = {};
  unsigned part_count = 0;
  Rounding rounding = Rounding::nearest_even;
  bool flushes = false;
};

// A constant even where nothing is optimized.
#define WORD(text) (std::integral_constant<Word, word(text)>::value)

// One value of one thread's result. The operands are whole registers.
struct Case {
  Case(const Form& form, unsigned its_thread);

  // The operands of a lane in the same warp.
  const Triple& of_lane(unsigned lane) const { return warp[lane].of[operand_type]; }

  const Operands* warp;
  unsigned operand_type;
  unsigned thread;
  unsigned index = 0;  // of the value among those that the row gives
  Bits a, b, c;
  unsigned n, m;
};

// The right values. For floats that is all from `lowest` to `highest`, where -0 is below +0, or any NaN for a NaN.
struct Expected {
  Expected(Bits exact) : lowest(exact), highest(exact) {}
  Expected(Bits low, Bits high) : lowest(low), highest(high) {}
  // Where the manual leaves the result open.
  static Expected anything() {
    Expected any(0);
    any.is_anything = true;
    return any;
  }

  bool allows(const TypeFacts& type, Bits value) const;

  Bits lowest, highest;
  bool is_anything = false;
};

using Reference = Expected (*)(const Form&, const Case&);
Reference reference_for(const Form& form);

Expected expect_float(const Form& form, const Case& one);
Expected expect_approximation(const Form& form, const Case& one);
Expected expect_conversion(const Form& form, const Case& one);
Expected expect_integer(const Form& form, const Case& one);
Expected expect_memory(const Form& form, const Case& one);
Expected expect_cooperation(const Form& form, const Case& one);
Expected expect_matrix(const Form& form, const Case& one);

// An operand or a result of a floating-point form, after its modifiers.
Number float_operand(const Form& form, Bits value);
Expected float_result(const Form& form, const Number& exact);

// For a form that no reference knows, which is a mistake in a table.
[[noreturn]] void refuse_unknown(const Form& form);

}  // namespace suite::instructions
