// Writing patterns to the GPU's memory, and comparing that memory bit for bit.
#pragma once

#include "cuda/device.cuh"

namespace suite {

using Word = unsigned long long;

// A stretch of the GPU's memory. Its size is a multiple of 32 KiB.
struct Region {
  void* start;
  std::size_t bytes;
};

// Gives each address its own word, so that a write that lands at the wrong address shows.
struct Pattern {
  const void* address;  // that of the first word
  Word seed = 0;        // with 0, a word holds its address; any other seed scrambles that
  bool is_inverted = false;

  // Each step of the scrambling can be undone, so no two addresses get the same word.
  __host__ __device__ Word operator[](std::size_t index) const {
    Word bits = reinterpret_cast<Word>(address) + (index * sizeof(Word));
    if (seed != 0) {
      bits = (bits + seed) * 0x9e3779b97f4a7c15U;
      bits = (bits ^ (bits >> 32U)) * 0xbf58476d1ce4e5b9U;
    }
    return is_inverted ? ~bits : bits;
  }
};

// Queues the writes on the default stream.
void fill(Region region, Pattern pattern);

// What the comparing kernel saw. It counts the right words too, so a kernel that did nothing cannot pass.
struct Tally {
  Word right_words;
  Word wrong_words;
  Word address;  // of one wrong word
  Word got;
  Word wanted;
};

// Each method waits for the GPU, and fails the check unless every bit is right. `what` starts the message.
class Verifier {
 public:
  // Fails the check unless the kernels find a bit that was made wrong for them.
  Verifier();

  void expect_pattern(Region region, Pattern pattern, const char* what) const;
  void expect_equal(Region region, const void* reference, const char* what) const;

 private:
  DeviceArray<Tally> tally_{1};
};

}  // namespace suite
