#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "toolchains/base/text.h"

namespace kitprobe {

// Finds which of some hundred fragments a line holds, in one pass over it. Each has four bytes or more.
class Fragments {
 public:
  explicit Fragments(Strings fragments);

  // Leaves in `found` the index of each, once, in rising order.
  void find_in(std::string_view line, std::vector<std::size_t>& found) const;

 private:
  Strings fragments_;
  std::vector<std::uint16_t> bucket_of_hash_;  // 0 for none
  std::vector<std::vector<std::size_t>> buckets_;
};

}  // namespace kitprobe
