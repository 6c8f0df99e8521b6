#include <array>

#include "kernels/layers/reference.h"
#include "tests/unit/testing.h"

namespace suite::layers {
namespace {

bool close_to(double got, double wanted) {
  return std::abs(got - wanted) < 1e-8;
}

TEST_CASE("the layer references reduce and normalise") {
  const auto one_two_three = [](int i) { return i + 1; };
  CHECK(close_to(sum_of(3, one_two_three), 6));
  CHECK(close_to(mean_of(3, one_two_three), 2));
  CHECK(close_to(std::exp(3 - log_sum_exp(3, one_two_three)), 0.6652409558));
  CHECK(close_to(moments_of(3, one_two_three).variance, 2.0 / 3));
  CHECK(close_to(normalise(8, {2, 3}, 1), 3));
}

TEST_CASE("the layer references multiply matrices and round their inputs") {
  const std::array<float, 6> values = {1, 2, 3, 4, 5, 6};
  CHECK(close_to(product({values.data(), 2, 3}, {values.data(), 3, 2}, 1, 0), 49));
  CHECK(close_to(product({values.data(), 2, 3}, {values.data(), 3, 2, true}, 1, 0), 32));
  CHECK(close_to(round_to_bits(257, 8), 256));
  CHECK(close_to(round_to_bits(259, 8), 260));
  CHECK(close_to(round_to_bits(0.1, 11), 0.0999755859375));
}

TEST_CASE("the layer references know SiLU and its slope") {
  CHECK(close_to(silu(1), 0.7310585786));
  CHECK(close_to(silu_slope(0), 0.5));
  CHECK(close_to(silu_slope(1), 0.9276705119));
}

TEST_CASE("the layer references convolve, plainly and transposed") {
  const std::array<float, 9> input = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  const std::array<float, 4> weights = {1, 2, 3, 4};
  std::array<double, 4> features{};
  convolve({1, 1, 1, {}, {3, 2}, {3, 2}}, false, input.data(), weights.data(), features.data());
  CHECK(features == std::array<double, 4>{37, 47, 67, 77});

  std::array<double, 3> dilated{};
  convolve({1, 1, 1, {5, 2, 2, 1, 2}, {}, {}}, false, input.data(), weights.data(), dilated.data());
  CHECK(dilated == std::array<double, 3>{4, 10, 4});

  std::array<double, 5> image{};
  convolve({1, 1, 1, {}, {}, {5, 3, 2}}, true, input.data(), weights.data(), image.data());
  CHECK(image == std::array<double, 5>{1, 2, 5, 4, 6});
}

TEST_CASE("the layer references attend by scaled scores") {
  const std::array<float, 4> query = {2, 0, 0, 0};
  const std::array<float, 8> keys = {1, 0, 0, 0, 0, 1, 0, 0};
  std::array<double, 4> output{};
  attend(query.data(), keys.data(), keys.data(), 2, 4, output.data());
  CHECK(close_to(output[0], 0.7310585786));
  CHECK(close_to(output[1], 0.2689414214));
}

}  // namespace
}  // namespace suite::layers
