// The bandwidth of the GPU's memory. A rate counts the bytes read and the bytes written.

#include "speed/speed.h"
#include "speed/timing.cuh"

namespace suite {
namespace {

constexpr std::size_t chunk_words = std::size_t{1} << 22U;

// No two words of an array are equal, since the factor is odd, and each has many bits set.
__host__ __device__ unsigned word_at(std::size_t index) {
  return static_cast<unsigned>(index + 1) * 2654435761U;
}

// A gibibyte where memory allows, which is far more than any cache holds.
std::size_t word_count() {
  std::size_t words = std::size_t{1} << 28U;
  while (words > chunk_words && 3 * words * sizeof(unsigned) > free_memory()) words /= 2;
  return words;
}

__global__ void fill(unsigned* words) {
  words[global_thread()] = word_at(global_thread());
}

__global__ void copy(const uint4* __restrict__ from, uint4* __restrict__ to) {
  const uint4 four = from[global_thread()];  // clang would copy a whole struct in halves, which is slower
  to[global_thread()] = make_uint4(four.x, four.y, four.z, four.w);
}

constexpr unsigned loads_in_flight = 8;

__global__ void sum(const uint4* __restrict__ words, unsigned long long* total) {
  const uint4* own = words + (blockIdx.x * block_size * loads_in_flight) + threadIdx.x;
  uint4 loaded[loads_in_flight];
#pragma unroll
  for (unsigned i = 0; i < loads_in_flight; ++i) loaded[i] = own[i * block_size];
  unsigned long long part = 0;
#pragma unroll
  for (const uint4& four : loaded) part = part + four.x + four.y + four.z + four.w;
  for (int distance = 16; distance > 0; distance /= 2) part += shuffle_down(part, distance);

  __shared__ unsigned long long of_warps[block_size / 32];
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = part;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (unsigned warp = 1; warp < block_size / 32; ++warp) part += of_warps[warp];
  atomicAdd(total, part);
}

template <typename Copy>
void time_copy(Copy copy_words) {
  const std::size_t words = word_count();
  const DeviceArray<unsigned> from(words);
  const DeviceArray<unsigned> to(words);
  fill<<<blocks_for(words), block_size>>>(from.data());
  const double seconds = median_seconds([&] { copy_words(from.data(), to.data(), words); });

  HostArray<unsigned> chunk(chunk_words);
  for (std::size_t start = 0; start < words; start += chunk_words) {
    CUDA_CALL(cudaMemcpy(chunk.data(), to.data() + start, chunk_words * sizeof(unsigned), cudaMemcpyDeviceToHost));
    unsigned wrong_bits = 0;  // this loop is many times faster than expect_each, which only has to name the word
    for (std::size_t i = 0; i < chunk_words; ++i) wrong_bits |= chunk[i] ^ word_at(start + i);
    if (wrong_bits != 0) expect_each(chunk, exactly, [&](std::size_t i) { return word_at(start + i); });
  }
  report_rate(2e-9 * static_cast<double>(from.bytes()) / seconds, "GB/s");
}

}  // namespace

void check_copy() {
#ifndef SUITE_AMD  // whose memory clock means something else for each kind of memory
  // The clock is in kilohertz, and the bus moves its width in bits twice in each cycle.
  observe("peak-bandwidth", "%.0f",
          2e-6 * device_attribute(cudaDevAttrMemoryClockRate) * device_attribute(cudaDevAttrGlobalMemoryBusWidth) / 8);
#endif
  time_copy([](const unsigned* from, unsigned* to, std::size_t words) {
    copy<<<blocks_for(words / 4), block_size>>>(reinterpret_cast<const uint4*>(from), reinterpret_cast<uint4*>(to));
  });
}

void check_copy_memcpy() {
  time_copy([](const unsigned* from, unsigned* to, std::size_t words) {
    CUDA_CALL(cudaMemcpyAsync(to, from, words * sizeof(unsigned), cudaMemcpyDeviceToDevice));
  });
}

// Each run adds to the same total, so every one of them is checked.
void check_reduce() {
  const std::size_t words = word_count();
  const DeviceArray<unsigned> values(words);
  const DeviceArray<unsigned long long> total(HostArray<unsigned long long>(1));
  fill<<<blocks_for(words), block_size>>>(values.data());
  unsigned long long runs = 0;
  const double seconds = median_seconds([&] {
    sum<<<blocks_for(words / 4 / loads_in_flight), block_size>>>(reinterpret_cast<const uint4*>(values.data()),
                                                                 total.data());
    ++runs;
  });

  unsigned long long wanted = 0;
  for (std::size_t i = 0; i < words; ++i) wanted += word_at(i);
  const unsigned long long got = total.download()[0];
  if (got != wanted * runs) fail("the sum is %llu, and should be %llu", got, wanted * runs);
  report_rate(1e-9 * static_cast<double>(values.bytes()) / seconds, "GB/s");
}

}  // namespace suite
