// Seeded inputs, and the comparison of results with a reference.
#pragma once

#include <cstddef>
#include <cstdint>

#include "harness/check.h"

namespace suite {

// A fixed-size array on the host; <vector> would add a fifth to each source's build time.
template <typename T>
class HostArray {
 public:
  explicit HostArray(std::size_t size) : data_(new T[size]()), size_(size) {}
  HostArray(HostArray&& other) noexcept : data_(other.data_), size_(other.size_) { other.data_ = nullptr; }
  HostArray(const HostArray&) = delete;
  HostArray& operator=(const HostArray&) = delete;
  HostArray& operator=(HostArray&&) = delete;
  ~HostArray() { delete[] data_; }

  T& operator[](std::size_t index) { return data_[index]; }
  const T& operator[](std::size_t index) const { return data_[index]; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  T* data_;
  std::size_t size_;
};

// Values drawn evenly from [low, high], the same for a seed on every machine (SplitMix64).
template <typename T>
HostArray<T> seeded(std::size_t size, std::uint64_t seed, double low, double high) {
  HostArray<T> values(size);
  for (std::size_t i = 0; i < size; ++i) {
    std::uint64_t bits = (seed += 0x9e3779b97f4a7c15U);
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    const double unit = static_cast<double>((bits ^ (bits >> 31U)) >> 11U) * 0x1p-53;
    values[i] = static_cast<T>(low + (unit * (high - low)));
  }
  return values;
}

// Fails unless every result is within `tolerance` of reference(index). NaN is within no tolerance.
template <typename T, typename Reference>
void expect_each(const HostArray<T>& results, double tolerance, Reference reference) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto got = static_cast<double>(results[i]);
    const auto wanted = static_cast<double>(reference(i));
    const bool close = got - wanted <= tolerance && wanted - got <= tolerance;
    if (!close) fail("element %zu of %zu is %.10g, and should be %.10g", i, results.size(), got, wanted);
  }
}

constexpr double exactly = 0;

}  // namespace suite
