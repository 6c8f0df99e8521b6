#include "instructions/reference/soft_float.h"

#include <cstring>

namespace suite::instructions {
namespace {

constexpr Bits top_bit = Bits{1} << 63U;
constexpr Number not_a_number{Number::nan};

// 128 bits. MSVC has no such integer.
struct Wide {
  Bits high, low;

  bool operator<(const Wide& other) const { return high < other.high || (high == other.high && low < other.low); }
  Wide operator+(const Wide& other) const { return {high + other.high + (low + other.low < low), low + other.low}; }
  Wide operator-(const Wide& other) const { return {high - other.high - (low < other.low), low - other.low}; }

  // Sets the lowest bit if any bits are lost.
  Wide shifted_right(unsigned count) const {
    if (count == 0) return *this;
    if (count >= 128) return {0, (high | low) != 0};
    if (count >= 64) return Wide{0, high | (low != 0)}.shifted_right(count - 64);
    return {high >> count, (high << (64 - count)) | (low >> count) | (low << (64 - count) != 0)};
  }
};

// value * 2^(exponent - 127)
Number normalized(Wide value, int exponent, bool is_negative) {
  if (value.high == 0 && value.low == 0) return {Number::zero, is_negative};
  if (value.high == 0) return normalized({value.low, 0}, exponent - 64, is_negative);
  const unsigned shift = leading_zeros(value.high);
  const Bits high = shift == 0 ? value.high : (value.high << shift) | (value.low >> (64 - shift));
  return {Number::finite, is_negative, exponent - static_cast<int>(shift), high | (value.low << shift != 0)};
}

// The significand without its lowest `count` bits.
Bits rounded(const Number& number, unsigned count, Rounding rounding) {
  const auto [kept, lost] = Wide{number.significand, 0}.shifted_right(count);
  switch (rounding) {
    case Rounding::nearest_even:
      return kept + (lost > top_bit || (lost == top_bit && kept % 2 == 1));
    case Rounding::nearest_away:
      return kept + (lost >= top_bit);
    case Rounding::down:
    case Rounding::up:
      return kept + (lost != 0 && number.is_negative == (rounding == Rounding::down));
    default:
      return kept;
  }
}

Number add_finite(Wide a, int a_exponent, bool a_is_negative, const Number& b, Rounding rounding) {
  const int exponent = (a_exponent > b.exponent ? a_exponent : b.exponent) + 1;  // leaves room for a carry
  const Wide x = a.shifted_right(static_cast<unsigned>(exponent - a_exponent));
  const Wide y = Wide{b.significand, 0}.shifted_right(static_cast<unsigned>(exponent - b.exponent));
  if (a_is_negative == b.is_negative) return normalized(x + y, exponent, a_is_negative);
  if (x < y) return normalized(y - x, exponent, b.is_negative);
  return normalized(x - y, exponent, y < x ? a_is_negative : rounding == Rounding::down);
}

}  // namespace

unsigned leading_zeros(Bits value) {
  if (value == 0) return 64;
  unsigned count = 0;
  for (unsigned step = 32; step > 0 && value < top_bit; step /= 2) {
    const unsigned shift = value >> (64 - step) == 0 ? step : 0;
    value <<= shift;
    count += shift;
  }
  return count;
}

Bits multiply_high(Bits a, Bits b) {
  constexpr Bits half = 0xffffffffU;
  const Bits first = ((a >> 32U) * (b & half)) + ((a & half) * (b & half) >> 32U);
  const Bits second = ((a & half) * (b >> 32U)) + (first & half);
  return ((a >> 32U) * (b >> 32U)) + (first >> 32U) + (second >> 32U);
}

Number Format::decode(Bits value) const {
  const bool is_negative = (value & sign()) != 0;
  if (magnitude(value) > largest()) return {is_nan(value) ? Number::nan : Number::infinite, is_negative};
  const int biased = static_cast<int>(magnitude(value) >> fraction_bits());
  const int bias = (1 << (exponent_bits - 1)) - 1;
  const Bits fraction = (value & (smallest_normal() - 1)) << (63 - fraction_bits());
  if (biased == 0) return normalized({fraction, 0}, 1 - bias, is_negative);
  return {Number::finite, is_negative, biased - bias, top_bit | fraction};
}

Bits Format::encode(const Number& number, Rounding rounding) const {
  const Bits its_sign = number.is_negative ? sign() : 0;
  if (number.kind == Number::nan) return sign() - 1;
  if (number.kind == Number::zero) return its_sign;
  const Bits infinity = largest() + (has_infinity() ? 1 : 0);
  if (number.kind == Number::infinite) return its_sign | infinity;

  const int biased = number.exponent + (1 << (exponent_bits - 1)) - 1;
  if (biased < 1) return its_sign | rounded(number, 64 - fraction_bits() + static_cast<unsigned>(-biased), rounding);
  if (biased < 1 << exponent_bits) {
    // The significand's top bit adds one to the exponent, and a carry out of it adds another.
    const Bits value =
        (static_cast<Bits>(biased - 1) << fraction_bits()) + rounded(number, 63 - fraction_bits(), rounding);
    if (value <= largest()) return its_sign | value;
  }
  const Rounding inward = number.is_negative ? Rounding::up : Rounding::down;
  return its_sign | (rounding == Rounding::toward_zero || rounding == inward ? largest() : infinity);
}

Number from_integer(Bits magnitude, bool is_negative) {
  return normalized({magnitude, 0}, 63, is_negative);
}

Number from_double(double value) {
  Bits bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return double_format.decode(bits);
}

double to_double(const Number& number) {
  const Bits bits = double_format.encode(number, Rounding::nearest_even);
  double value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

Number multiply_add(const Number& a, const Number& b, const Number& c, Rounding rounding) {
  const bool is_negative = a.is_negative != b.is_negative;
  const bool is_zero = a.kind == Number::zero || b.kind == Number::zero;
  if (a.kind == Number::nan || b.kind == Number::nan || c.kind == Number::nan) return not_a_number;
  if (a.kind == Number::infinite || b.kind == Number::infinite) {
    const bool cancels = c.kind == Number::infinite && c.is_negative != is_negative;
    return is_zero || cancels ? not_a_number : Number{Number::infinite, is_negative};
  }
  if (is_zero && c.kind == Number::zero && c.is_negative != is_negative)
    return {Number::zero, rounding == Rounding::down};
  if (is_zero || c.kind == Number::infinite) return c;
  const Wide product{multiply_high(a.significand, b.significand), a.significand * b.significand};
  const int exponent = a.exponent + b.exponent + 1;
  if (c.kind == Number::zero) return normalized(product, exponent, is_negative);
  return add_finite(product, exponent, is_negative, c, rounding);
}

Number divide(const Number& a, const Number& b) {
  const bool is_negative = a.is_negative != b.is_negative;
  if (a.kind == Number::nan || b.kind == Number::nan) return not_a_number;
  if (a.kind != b.kind) return {a.kind < b.kind ? Number::zero : Number::infinite, is_negative};
  if (a.kind != Number::finite) return not_a_number;
  // Long division, ten bits at a time: that much room is left above a double's 53 bits.
  const Bits divisor = b.significand >> 11U;
  Bits remainder = a.significand >> 11U;
  Bits quotient = 0;
  for (int step = 0; step < 6; ++step) {
    quotient = (quotient << 10U) + ((remainder << 10U) / divisor);
    remainder = (remainder << 10U) % divisor;
  }
  return normalized({quotient, remainder != 0}, a.exponent - b.exponent + 3, is_negative);
}

Number square_root(const Number& a) {
  if (a.kind != Number::zero && a.is_negative) return not_a_number;
  if (a.kind != Number::finite) return a;
  const bool is_odd = a.exponent % 2 != 0;
  Bits digits = a.significand >> (is_odd ? 0U : 1U);
  Bits root = 0;
  Bits remainder = 0;
  for (int step = 0; step < 56; ++step, digits <<= 2U) {
    remainder = (remainder << 2U) | (digits >> 62U);
    const Bits fits = remainder > root * 4;
    remainder -= fits * ((root * 4) + 1);
    root = (root * 2) + fits;
  }
  return normalized({root, remainder != 0}, ((a.exponent - (is_odd ? 1 : 0)) / 2) + 8, false);
}

Number round_to_whole(const Number& a, Rounding rounding) {
  if (a.kind != Number::finite || a.exponent >= 63) return a;
  return from_integer(rounded(a, static_cast<unsigned>(63 - a.exponent), rounding), a.is_negative);
}

bool is_less(const Number& a, const Number& b) {
  if (a.kind == Number::zero && b.kind == Number::zero) return false;
  if (a.is_negative != b.is_negative) return a.is_negative;
  const Number& x = a.is_negative ? b : a;
  const Number& y = a.is_negative ? a : b;
  if (x.kind != y.kind) return x.kind < y.kind;
  return x.exponent != y.exponent ? x.exponent < y.exponent : x.significand < y.significand;
}

}  // namespace suite::instructions
