#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kitprobe {

// Up to eight dotted numbers. Missing parts compare as zero, so 12.4 equals 12.4.0.
class Version {
 public:
  Version() = default;
  Version(std::initializer_list<int> parts);

  // The whole text must be a version.
  static std::optional<Version> parse(std::string_view text);
  // The version at the start of a text such as "3.28.0-rc1".
  static std::optional<Version> parse_start(std::string_view text);
  // From CUDA's encoding, in which 12040 is 12.4.
  static Version from_cuda_number(int number);

  int major() const { return part(0); }
  int minor() const { return part(1); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Version first(std::size_t count) const;
  // With one added to its last part.
  Version next() const;
  std::string text() const;

  bool operator==(const Version& other) const { return (*this <=> other) == 0; }
  std::strong_ordering operator<=>(const Version& other) const;

 private:
  int part(std::size_t index) const { return parts_.at(index); }

  std::array<int, 8> parts_{};            // not a vector, since pairing copies millions of versions
  std::array<std::uint8_t, 8> widths_{};  // each part's digits as parsed, which keeps the zero in a driver's 580.95.05
  std::uint8_t size_ = 0;
};

// Conditions such as "12.4" or ">=12.4,<13". A bound compares only as many parts as it has: 12.4.131 matches "12.4" and
// "<=12.4", but not ">12.4". A range with no conditions matches every version.
class VersionRange {
 public:
  // Also takes the spellings of other tools: v13.0, 13.x, 13.*, 12.4+, and ">=12.4 <13".
  static std::optional<VersionRange> parse(std::string_view text);
  // As if the version had been typed. An empty one gives a range with no conditions.
  static VersionRange exactly(const Version& version);
  // From one version to another, both included.
  static VersionRange between(const Version& oldest, const Version& newest);

  // The versions that are in both ranges.
  VersionRange and_also(const VersionRange& other) const;
  // The versions that its conditions name.
  std::vector<Version> named_versions() const;

  bool holds(const Version& version) const;
  // For what has several numbers: `version_for` gives the one to compare with a bound.
  bool holds_by_bound(const std::function<Version(const Version& bound)>& version_for) const;
  std::string text() const;
  // For pip and conda, which compare whole versions: "12.4" becomes ">=12.4,<12.5".
  std::string package_text() const;

 private:
  struct Bound {
    std::string relation;
    Version version;
  };

  std::vector<Bound> bounds_;
};

}  // namespace kitprobe
