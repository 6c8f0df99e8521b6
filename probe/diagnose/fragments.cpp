#include "probe/diagnose/fragments.h"

#include <algorithm>
#include <cstring>

#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr std::size_t hashed_bytes = 4;
constexpr unsigned hash_bits = 14;

std::size_t hash_of(const char* bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, hashed_bytes);
  return (word * 2654435761U) >> (32U - hash_bits);
}

}  // namespace

Fragments::Fragments(Strings fragments)
    : fragments_(std::move(fragments)), bucket_of_hash_(1U << hash_bits), buckets_(1) {
  for (std::size_t index = 0; index < fragments_.size(); ++index) {
    std::uint16_t& bucket = bucket_of_hash_[hash_of(fragments_[index].data())];
    if (bucket == 0) {
      bucket = static_cast<std::uint16_t>(buckets_.size());
      buckets_.emplace_back();
    }
    buckets_[bucket].push_back(index);
  }
}

void Fragments::find_in(std::string_view line, std::vector<std::size_t>& found) const {
  found.clear();
  for (std::size_t at = 0; at + hashed_bytes <= line.size(); ++at) {
    const std::uint16_t bucket = bucket_of_hash_[hash_of(&line[at])];
    if (bucket == 0) continue;
    for (const std::size_t index : buckets_[bucket]) {
      if (line.substr(at).starts_with(fragments_[index])) add_once(found, index);
    }
  }
  if (found.size() > 1) std::ranges::sort(found);
}

}  // namespace kitprobe
