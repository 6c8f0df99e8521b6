// IEEE 754 arithmetic in any format and rounding mode. It uses only integers, so neither the host's floating-point unit
// nor a preset's -ffast-math can change a reference.
#pragma once

#include "instructions/row.h"

namespace suite::instructions {

enum class Rounding : std::uint8_t { nearest_even, nearest_away, toward_zero, down, up };

struct Number {
  enum Kind : std::uint8_t { zero, finite, infinite, nan };  // in order of magnitude
  Kind kind = zero;
  bool is_negative = false;
  // A finite number is significand * 2^(exponent - 63). The top bit is set, and so is the lowest if bits were lost.
  int exponent = 0;
  Bits significand = 0;
};

struct Format {
  unsigned bits;
  unsigned exponent_bits;

  unsigned fraction_bits() const { return bits - 1 - exponent_bits; }
  Bits sign() const { return Bits{1} << (bits - 1); }
  Bits smallest_normal() const { return Bits{1} << fraction_bits(); }
  // E4M3 has none. Its top exponent holds numbers, and only the last pattern is NaN.
  bool has_infinity() const { return exponent_bits != 4; }
  Bits largest() const { return sign() - (has_infinity() ? smallest_normal() : 1) - 1; }
  Bits magnitude(Bits value) const { return value & (sign() - 1); }
  bool is_nan(Bits value) const { return magnitude(value) > largest() + (has_infinity() ? 1 : 0); }
  bool is_subnormal(Bits value) const { return magnitude(value) != 0 && magnitude(value) < smallest_normal(); }

  Number decode(Bits value) const;
  Bits encode(const Number& number, Rounding rounding) const;
};

constexpr Format double_format{64, 11};

Number from_integer(Bits magnitude, bool is_negative);
Number from_double(double value);
double to_double(const Number& number);

// a*b + c with no rounding between. The mode decides only the sign of a zero.
Number multiply_add(const Number& a, const Number& b, const Number& c, Rounding rounding);
Number divide(const Number& a, const Number& b);
Number square_root(const Number& a);
Number round_to_whole(const Number& a, Rounding rounding);
// Neither may be NaN.
bool is_less(const Number& a, const Number& b);

// The high half of a 128-bit product.
Bits multiply_high(Bits a, Bits b);
unsigned leading_zeros(Bits value);

}  // namespace suite::instructions
