#include "kernels/operators/reference.h"
#include "tests/unit/testing.h"

namespace suite::operators::reference {
namespace {

bool nearly_equal(double got, double wanted) {
  return std::abs(got - wanted) < 1e-12;
}

TEST_CASE("the elementwise references give known values") {
  CHECK(relu(-2) == 0);
  CHECK(relu(2) == 2);
  CHECK(nearly_equal(gelu(1), 0.8413447460685429));
  CHECK(nearly_equal(silu(-1), -0.2689414213699951));
  CHECK(quotient(1, 3) == 0x1.555556p-2F);
  CHECK(quotient(0x1p-126F, 4) == 0x1p-128F);
  CHECK(truth_table(false, false) == 8);
  CHECK(truth_table(false, true) == 14);
  CHECK(truth_table(true, false) == 6);
  CHECK(truth_table(true, true) == 3);
  CHECK(sawtooth_sum(11, 4) == 15);
  CHECK(sawtooth_sum(8, 4) == 12);
}

TEST_CASE("the first step of the Adam reference undoes the bias") {
  const AdamState state = adam({0.1, 0.9, 0.99, 0.5, 1}, {1, 0, 0}, 2);
  CHECK(nearly_equal(state.mean, 0.2));
  CHECK(nearly_equal(state.variance, 0.04));
  CHECK(nearly_equal(state.weight, 0.92));
}

TEST_CASE("the random references give known values") {
  CHECK(random_word(0, 0) == 0x6627e8d5U);
  CHECK(random_word(0, 3) == 0x9b00dbd8U);
  const Block block = philox({{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, 0x299f31d0a4093822U);
  CHECK(block.word[0] == 0xd16cfe09U);
  CHECK(block.word[3] == 0x24126ea1U);
  CHECK(uniform(0) == 0x1p-24);
  CHECK(uniform(0xffffffffU) == 1);
  CHECK(nearly_equal(box_muller(std::exp(-2.0), 0.5, false), -2));
  CHECK(nearly_equal(box_muller(std::exp(-2.0), 0.25, true), 2));
}

TEST_CASE("the lookup references give known values") {
  CHECK(fnv1a(0x7261626f6f66U, 6) == 0xbf9cf968U);  // "foobar"
  const unsigned weights[] = {0, 1, 0, 3};
  CHECK(weighted_choice(weights, 4, 0) == 1);
  CHECK(weighted_choice(weights, 4, 0x3fffffffU) == 1);
  CHECK(weighted_choice(weights, 4, 0x40000000U) == 3);
  CHECK(weighted_choice(weights, 1, 5) == 1);
}

}  // namespace
}  // namespace suite::operators::reference
