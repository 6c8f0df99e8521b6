#include "hardware/words.cuh"

#include <initializer_list>

namespace suite {
namespace {

constexpr unsigned words_per_thread = 16;
constexpr std::size_t words_per_block = std::size_t{words_per_thread} * block_size;

unsigned blocks_in(Region region) {
  return static_cast<unsigned>(region.bytes / sizeof(Word) / words_per_block);
}

__device__ std::size_t word_index(unsigned step) {
  return (blockIdx.x * words_per_block) + (step * block_size) + threadIdx.x;
}

__global__ void write_words(Word* words, Pattern wanted) {
  for (unsigned step = 0; step < words_per_thread; ++step) words[word_index(step)] = wanted[word_index(step)];
}

template <typename Wanted>
__global__ void compare_words(const Word* words, Wanted wanted, Tally* tally) {
  __shared__ unsigned right_in_block;
  __shared__ unsigned wrong_in_block;
  if (threadIdx.x == 0) right_in_block = wrong_in_block = 0;
  __syncthreads();

  // All the loads come first, which keeps the memory busy.
  Word got[words_per_thread];
  Word expected[words_per_thread];
  for (unsigned step = 0; step < words_per_thread; ++step) {
    got[step] = words[word_index(step)];
    expected[step] = wanted[word_index(step)];
  }
  unsigned right = 0;
  for (unsigned step = 0; step < words_per_thread; ++step) {
    if (got[step] == expected[step]) {
      ++right;
    } else if (atomicAdd(&wrong_in_block, 1U) == 0 &&
               atomicCAS(&tally->address, Word{0}, reinterpret_cast<Word>(words + word_index(step))) == 0) {
      tally->got = got[step];
      tally->wanted = expected[step];
    }
  }
  atomicAdd(&right_in_block, right);
  __syncthreads();

  if (threadIdx.x != 0) return;
  atomicAdd(&tally->right_words, Word{right_in_block});
  if (wrong_in_block != 0) atomicAdd(&tally->wrong_words, Word{wrong_in_block});
}

template <typename Wanted>
Tally compare(Region region, Wanted wanted, const DeviceArray<Tally>& tally) {
  CUDA_CALL(cudaMemsetAsync(tally.data(), 0, tally.bytes()));
  compare_words<<<blocks_in(region), block_size>>>(static_cast<const Word*>(region.start), wanted, tally.data());
  await_kernel();
  return tally.download()[0];
}

void require_all_right(const Tally& tally, Region region, const char* what) {
  const Word words = region.bytes / sizeof(Word);
  if (tally.wrong_words != 0) {
    observe("suspect", "hardware");
    fail(
        "%s: the word at 0x%llx is 0x%016llx, and should be 0x%016llx; the wrong bits are 0x%016llx (%llu of %llu "
        "words differ)",
        what, tally.address, tally.got, tally.wanted, tally.got ^ tally.wanted, tally.wrong_words, words);
  }
  if (tally.right_words != words) fail("%s: %llu words were compared, of %llu", what, tally.right_words, words);
}

}  // namespace

void fill(Region region, Pattern pattern) {
  write_words<<<blocks_in(region), block_size>>>(static_cast<Word*>(region.start), pattern);
  require_success(cudaGetLastError(), "a kernel launch");
}

// The CPU writes these words, so this also shows that the GPU works out a pattern as the CPU does.
Verifier::Verifier() {
  constexpr std::size_t size = 2 * words_per_block;
  const DeviceArray<Word> spoiled(size);
  const DeviceArray<Word> sound(size);
  const Region region{spoiled.data(), spoiled.bytes()};
  const Pattern wanted{region.start, 1, true};
  HostArray<Word> words(size);
  for (std::size_t i = 0; i < size; ++i) words[i] = wanted[i];
  CUDA_CALL(cudaMemcpy(sound.data(), words.data(), region.bytes, cudaMemcpyHostToDevice));

  for (const unsigned bit : {0U, 63U}) {
    words[size - 1] = wanted[size - 1] ^ (Word{1} << bit);
    CUDA_CALL(cudaMemcpy(spoiled.data(), words.data(), region.bytes, cudaMemcpyHostToDevice));
    for (const Tally& tally : {compare(region, wanted, tally_), compare<const Word*>(region, sound.data(), tally_)}) {
      if (tally.wrong_words == 1 && tally.right_words == size - 1 && tally.got == words[size - 1]) continue;
      fail("given 1 wrong word in %zu, the comparison counted %llu wrong and %llu right", size, tally.wrong_words,
           tally.right_words);
    }
  }
  fill(region, wanted);  // CUDA loads a kernel at its first launch, which takes memory that may be gone later
  await_kernel();
}

void Verifier::expect_pattern(Region region, Pattern pattern, const char* what) const {
  require_all_right(compare(region, pattern, tally_), region, what);
}

void Verifier::expect_equal(Region region, const void* reference, const char* what) const {
  require_all_right(compare(region, static_cast<const Word*>(reference), tally_), region, what);
}

}  // namespace suite
