// The operands of every case: those that tell an operation from its neighbours, and then random ones.

#include "instructions/reference/reference.h"

namespace suite::instructions {
namespace {

// The first cases are every pair of this many special values.
constexpr unsigned special_count = 10;
constexpr unsigned pair_count = special_count * special_count;

// SplitMix64, so every machine gets the same.
Bits random_bits(unsigned thread, unsigned stream) {
  Bits bits = ((Bits{thread} << 16U) + stream + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

// `which` is 0, 1 or 2, for a, b or c.
unsigned special_for(unsigned thread, unsigned which) {
  const unsigned choices[] = {thread % special_count, thread / special_count, (thread + (thread / special_count * 3))};
  return choices[which] % special_count;
}

Bits seeded_integer(const TypeFacts& type, unsigned thread, unsigned which) {
  const Bits all = type.mask();
  const Bits specials[] = {0, 1, all, 2, all / 2, (all / 2) + 1, all - 2, 0x80, all / 3, Bits{1} << (type.bits / 2)};
  if (thread < pair_count) return specials[special_for(thread, which)];
  // Half are of any size, and half of those negative. Some end in zeros, which makes ties when they become floats.
  const Bits choice = random_bits(thread, 10 + which);
  Bits value = random_bits(thread, which) & all;
  if (choice % 2 == 0) value >>= (choice >> 8U) % type.bits;
  if (choice % 3 == 0) value <<= (choice >> 16U) % type.bits;
  return (choice % 4 == 0 ? ~value : value) & all;
}

// Ties and limits of the integers and of each narrower format, and exponents whose powers of two are subnormal.
constexpr double landmarks[] = {
    0.5,    -0.5,    1,          1.5,      2.5,      -2.5,         -3.5,       127.5,           -128.5,
    255.5,  32767.5, -32769,     65535.5,  0x1p31,   -0x1.8p31,    0x1.8p32,   0x1p63,          -0x1.8p63,
    0x1p64, 0x1.1p0, 0x1.3p0,    0x1.01p0, 0x1.03p0, 0x1.002p0,    -0x1.006p0, 0x1.000001p0,    0x1.000003p0,
    464,    65520,   -0x1.8p-24, 0x1p-25,  0x1.4p-9, 0x1.234p-140, -0x1p-150,  -0x1.ffffffp127, -20.5,
    -130.5, 100,
};

Bits seeded_float(const Format& format, unsigned thread, unsigned which) {
  const Bits sign = format.sign();
  const Bits normal = format.smallest_normal();
  const Bits infinity = format.largest() + 1;
  const Bits specials[] = {0,
                           sign,
                           normal / 4 * 3,
                           sign | 1,
                           normal + 1,
                           format.encode(from_double(-0.75), {}),
                           format.largest(),
                           infinity,
                           sign | infinity,
                           infinity | (normal / 2)};
  if (thread < pair_count) return specials[special_for(thread, which)];
  if (which == 0 && thread - pair_count < sizeof landmarks / sizeof landmarks[0])
    return format.encode(from_double(landmarks[thread - pair_count]), Rounding::nearest_even);
  // From 1/8 to 32. A quarter are short, so that their products can be ties.
  const Bits choice = random_bits(thread, 10 + which);
  Bits significand = random_bits(thread, which) | (Bits{1} << 63U);
  if (choice % 4 == 0) significand &= ~Bits{0} << (62 - (format.fraction_bits() / 2));
  const int exponent = static_cast<int>((choice >> 8U) % 8) - 3;
  return format.encode({Number::finite, (choice >> 16U) % 3 == 0, exponent, significand}, Rounding::toward_zero);
}

Bits seeded_small(const Format& format, unsigned thread, unsigned which) {
  const Bits choice = random_bits(thread, 20 + which);
  return format.encode(from_integer(1 + (choice % 7), (choice >> 8U) % 2 == 0), Rounding::nearest_even);
}

// A register of 16-bit floats holds a second one, of another case.
Bits register_of(Type type, Bits (*operand)(const Format&, unsigned, unsigned), unsigned thread, unsigned which) {
  const Format format = facts_of(type).format();
  const Bits second = format.bits == 16 ? operand(format, (thread + 67) % case_count, which) << 16U : 0;
  return second | operand(format, thread, which);
}

Bits seeded_count(unsigned thread, unsigned which) {
  constexpr Bits limits[] = {0, 1, 15, 16, 31, 32, 33, 63, 64, 65};
  const Bits choice = random_bits(thread, 30 + which);
  return choice % 4 == 0 ? limits[(choice >> 8U) % special_count] : (choice >> 8U) % (4U << (choice % 5));
}

// One warp is all true, one is all false, and the others are mixed.
Bits seeded_truth(unsigned thread) {
  return thread < 2 * warp_size ? thread / warp_size : random_bits(thread, 40) % 2;
}

Bits operand_of(Family family, unsigned thread, unsigned which) {
  // clang-format off
  switch (family) {
    case Family::integer16: return seeded_integer(facts_of(Type::u16), thread, which);
    case Family::integer32: return seeded_integer(facts_of(Type::u32), thread, which);
    case Family::integer64: return seeded_integer(facts_of(Type::u64), thread, which);
    case Family::f16: return register_of(Type::f16, seeded_float, thread, which);
    case Family::bf16: return register_of(Type::bf16, seeded_float, thread, which);
    case Family::f32: return register_of(Type::f32, seeded_float, thread, which);
    case Family::f64: return register_of(Type::f64, seeded_float, thread, which);
    case Family::small_f16: return register_of(Type::f16, seeded_small, thread, which);
    case Family::small_bf16: return register_of(Type::bf16, seeded_small, thread, which);
    case Family::small_f32: return register_of(Type::f32, seeded_small, thread, which);
    case Family::small_f64: return register_of(Type::f64, seeded_small, thread, which);
    case Family::truth: return seeded_truth(thread);
    default: return seeded_count(thread, which);
  }
  // clang-format on
}

struct AllOperands {
  AllOperands() {
    for (unsigned thread = 0; thread < case_count; ++thread) {
      for (unsigned i = 0; i < type_count; ++i) {
        const Family family = facts_of(static_cast<Type>(i)).family;
        cases[thread].of[i] = {operand_of(family, thread, 0), operand_of(family, thread, 1),
                               operand_of(family, thread, 2)};
      }
    }
  }

  Operands cases[case_count] = {};
};

}  // namespace

const Operands* operands() {
  static const AllOperands all;
  return all.cases;
}

}  // namespace suite::instructions
