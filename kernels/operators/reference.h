// What the operators should give, worked out on the CPU from their definitions.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace suite::operators::reference {

inline double relu(double x) {
  return x > 0 ? x : 0;
}

inline double gelu(double x) {
  return x * std::erfc(-x / std::sqrt(2.0)) / 2;
}

inline double silu(double x) {
  return x * (1 + std::tanh(x / 2)) / 2;
}

// Double has over twice the digits of float, so rounding twice gives the correctly rounded quotient.
inline float quotient(float a, float b) {
  return static_cast<float>(static_cast<double>(a) / static_cast<double>(b));
}

// And, or, exclusive or and not-a, from the lowest bit up.
inline unsigned truth_table(bool a, bool b) {
  constexpr unsigned rows[2][2] = {{0b1000, 0b1110}, {0b0110, 0b0011}};
  return rows[a ? 1 : 0][b ? 1 : 0];
}

struct AdamSettings {
  double rate, beta1, beta2, epsilon;
  int step;
};

struct AdamState {
  double weight, mean, variance;
};

inline AdamState adam(const AdamSettings& settings, const AdamState& old, double gradient) {
  const double mean = old.mean + ((1 - settings.beta1) * (gradient - old.mean));
  const double variance = old.variance + ((1 - settings.beta2) * ((gradient * gradient) - old.variance));
  const double unbiased_mean = mean / (1 - std::pow(settings.beta1, settings.step));
  const double unbiased_variance = variance / (1 - std::pow(settings.beta2, settings.step));
  return {old.weight - (settings.rate * unbiased_mean / (std::sqrt(unbiased_variance) + settings.epsilon)), mean,
          variance};
}

// The sum of i % period for every i below size.
inline std::uint64_t sawtooth_sum(std::uint64_t size, std::uint64_t period) {
  const std::uint64_t rest = size % period;
  return (((size / period) * period * (period - 1)) + (rest * rest) - rest) / 2;
}

struct Block {
  std::uint32_t word[4];
};

// Philox 4x32 with ten rounds.
inline Block philox(Block block, std::uint64_t key) {
  for (std::uint64_t round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xd2511f53} * block.word[0];
    const std::uint64_t second = std::uint64_t{0xcd9e8d57} * block.word[2];
    block = {{static_cast<std::uint32_t>((second >> 32U) ^ block.word[1] ^ (key + (round * 0x9e3779b9U))),
              static_cast<std::uint32_t>(second),
              static_cast<std::uint32_t>((first >> 32U) ^ block.word[3] ^ ((key >> 32U) + (round * 0xbb67ae85U))),
              static_cast<std::uint32_t>(first)}};
  }
  return block;
}

// One word of the stream that counting up from zero gives.
inline std::uint32_t random_word(std::uint64_t key, std::size_t index) {
  return philox({{static_cast<std::uint32_t>(index / 4), 0, 0, 0}}, key).word[index % 4];
}

// In (0, 1], and exact in float.
inline double uniform(std::uint32_t word) {
  return std::ldexp((word >> 8U) + 1.0, -24);
}

// Each pair of uniform values gives two normal ones.
inline double box_muller(double u, double v, bool second) {
  const double angle = 2 * std::acos(-1.0) * v;
  return std::sqrt(-2 * std::log(u)) * (second ? std::sin(angle) : std::cos(angle));
}

// FNV-1a of a key's lowest bytes, the least significant first.
inline std::uint32_t fnv1a(std::uint64_t key, int bytes) {
  std::uint64_t hash = 2166136261U;
  for (int i = 0; i < bytes; ++i, key /= 256) hash = ((hash ^ (key % 256)) * 16777619U) % 0x100000000U;
  return static_cast<std::uint32_t>(hash);
}

// The position that a random word picks, in proportion to the weights; `count` if they are all zero.
inline std::size_t weighted_choice(const unsigned* weights, std::size_t count, std::uint32_t word) {
  double total = 0;
  for (std::size_t i = 0; i < count; ++i) total += weights[i];
  double left = std::ldexp(total * word, -32);
  for (std::size_t i = 0; i < count; ++i) {
    left -= weights[i];
    if (left < 0) return i;
  }
  return count;
}

}  // namespace suite::operators::reference
