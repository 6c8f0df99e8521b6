#include <bit>
#include <cfenv>
#include <cmath>
#include <random>

#include "instructions/reference/soft_float.h"
#include "tests/unit/testing.h"

namespace suite::instructions {
namespace {

// Any pattern, or one near 1 or near 0, where sums cancel and results are subnormal. Some are short, which makes ties.
Bits random_float(const Format& format, std::mt19937_64& random) {
  Bits bits = random() >> (64 - format.bits);
  if (random() % 2 == 0) bits &= format.sign() | ((4 * format.smallest_normal()) - 1);
  if (random() % 2 == 0) bits ^= (format.sign() / 2) - (4 * format.smallest_normal());
  return random() % 4 == 0 ? bits & (~Bits{0} << (random() % format.bits)) : bits;
}

template <typename Real, typename Word>
void compare_with_host(const Format& format) {
  constexpr std::pair<int, Rounding> modes[] = {{FE_TONEAREST, Rounding::nearest_even},
                                                {FE_TOWARDZERO, Rounding::toward_zero},
                                                {FE_DOWNWARD, Rounding::down},
                                                {FE_UPWARD, Rounding::up}};
  std::mt19937_64 random(1);
  int mismatches = 0;
  for (int round = 0; round < 40000; ++round) {
    const auto [host_mode, rounding] = modes[round % 4];
    const Bits bits[] = {random_float(format, random), random_float(format, random), random_float(format, random)};
    const volatile auto x = std::bit_cast<Real>(static_cast<Word>(bits[0]));
    const volatile auto y = std::bit_cast<Real>(static_cast<Word>(bits[1]));
    const volatile auto z = std::bit_cast<Real>(static_cast<Word>(bits[2]));
    std::fesetround(host_mode);
    const volatile Real of_host[] = {std::fma(x, y, z), x + y, x / y, std::sqrt(x), std::nearbyint(x)};
    std::fesetround(FE_TONEAREST);

    const Number a = format.decode(bits[0]);
    const Number b = format.decode(bits[1]);
    const Number ours[] = {multiply_add(a, b, format.decode(bits[2]), rounding),
                           multiply_add(a, from_integer(1, false), b, rounding), divide(a, b), square_root(a),
                           round_to_whole(a, rounding)};
    for (std::size_t i = 0; i < std::size(ours); ++i) {
      const Bits got = format.encode(ours[i], rounding);
      const Bits wanted = std::bit_cast<Word>(Real{of_host[i]});
      if (got != wanted && !(format.is_nan(got) && format.is_nan(wanted))) ++mismatches;
    }
  }
  CHECK(mismatches == 0);
}

TEST_CASE("soft floats give the bits of the host's floating-point unit in every rounding mode") {
  compare_with_host<float, std::uint32_t>({32, 8});
  compare_with_host<double, std::uint64_t>({64, 11});
}

TEST_CASE("soft floats round to the short formats, with ties, subnormals and overflow") {
  const auto encode = [](Format format, double value, Rounding rounding = Rounding::nearest_even) {
    return format.encode(from_double(value), rounding);
  };
  const Format half{16, 5};
  CHECK(encode(half, 0x1.002p0) == 0x3c00);
  CHECK(encode(half, 0x1.002p0, Rounding::nearest_away) == 0x3c01);
  CHECK(encode(half, 0x1.006p0) == 0x3c02);
  CHECK(encode(half, 65519) == 0x7bff);
  CHECK(encode(half, 65520) == 0x7c00);
  CHECK(encode(half, -65520, Rounding::up) == 0xfbff);
  CHECK(encode(half, 0x1p-25) == 0);
  CHECK(encode(half, 0x1p-25, Rounding::up) == 1);
  CHECK(encode({16, 8}, 0x1.03p0) == 0x3f82);
  CHECK(encode({8, 4}, 448) == 0x7e);
  CHECK(encode({8, 4}, 1e9) == 0x7e);
}

}  // namespace
}  // namespace suite::instructions
