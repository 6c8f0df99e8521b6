#include "instructions/every_sm.cuh"
#include "instructions/judge.h"

namespace suite::instructions {
namespace {

// The CPU judges one block, and the others must have its digest. Copying them all would take longer than the rest of
// the proof. Any one changed word changes the digest, since its factor is odd.
__host__ __device__ Bits digest_part(const Result& result, unsigned index) {
  const Bits factor = (Bits{index} * 0x9e3779b97f4a7c16U) + 1;
  const Bits low = (result.low ^ (result.low >> 32U)) * factor;
  const Bits mixed = (low ^ (low >> 29U) ^ result.high) * factor;
  return mixed ^ (mixed >> 32U);
}

struct Summary {
  unsigned long long digest;
  unsigned sm;
};

__global__ void summarize(const Result* results, unsigned size, Summary* summaries) {
  const Result* block = results + (std::size_t{blockIdx.x} * size);
  unsigned long long digest = 0;
  for (unsigned i = (first_row * case_count) + threadIdx.x; i < size; i += blockDim.x)
    digest += digest_part(block[i], i);
  atomicAdd(&summaries[blockIdx.x].digest, digest);
  summaries[blockIdx.x].sm = static_cast<unsigned>(block->low);
}

HostArray<Summary> summaries_of(const DeviceArray<Result>& results, unsigned size, unsigned blocks) {
  const DeviceArray<Summary> summaries((HostArray<Summary>(blocks)));
  summarize<<<blocks, 512>>>(results.data(), size, summaries.data());
  await_kernel();
  return summaries.download();
}

unsigned count_sms(const HostArray<Summary>& summaries) {
  unsigned count = 0;
  for (std::size_t i = 0; i < summaries.size(); ++i) {
    std::size_t first = 0;
    while (summaries[first].sm != summaries[i].sm) ++first;
    count += first == i ? 1 : 0;
  }
  return count;
}

// Returns on how many SMs the blocks ran.
unsigned check_blocks(const Table& table, TableKernel kernel, const DeviceArray<Operands>& inputs, unsigned blocks) {
  const unsigned size = results_in_block(table);
  const DeviceArray<Result> results(std::size_t{size} * blocks);
  kernel<<<blocks, case_count>>>(inputs.data(), results.data(), uniform_bytes, size * unsigned{sizeof(Result)});
  await_kernel();

  // The summary comes from the compiler under test too, so it is trusted only to confirm what the CPU has seen.
  HostArray<Result> first(size);
  CUDA_CALL(cudaMemcpy(first.data(), results.data(), size * sizeof(Result), cudaMemcpyDeviceToHost));
  if (!is_right(table, first.data())) fail_if_wrong(table, results.download().data(), blocks);
  Bits digest = 0;
  for (unsigned i = first_row * case_count; i < size; ++i) digest += digest_part(first[i], i);
  const HostArray<Summary> summaries = summaries_of(results, size, blocks);
  for (unsigned i = 0; i < blocks; ++i) {
    if (summaries[i].digest == digest) continue;
    fail_if_wrong(table, results.download().data(), blocks);
    fail("the results are right, but the kernel that sums them up is wrong for block %u", i);
  }
  return count_sms(summaries);
}

}  // namespace

void check_on_every_sm(const Table& table, TableKernel kernel) {
#ifndef SUITE_AMD
  cudaFuncAttributes built{};
  CUDA_CALL(cudaFuncGetAttributes(&built, kernel));
  if (built.ptxVersion < table.rows[0].since)
    skip("the code that this GPU runs is for an architecture that lacks them");
#endif

  HostArray<Operands> all(case_count);
  for (unsigned i = 0; i < case_count; ++i) all[i] = operands()[i];
  const DeviceArray<Operands> inputs(all);
  int attribute = 0;
  CUDA_CALL(cudaDeviceGetAttribute(&attribute, cudaDevAttrMultiProcessorCount, device_ordinal()));
  const auto sms = static_cast<unsigned>(attribute);

#ifdef SUITE_AMD
  // Several compute units can have the same __smid(), so it cannot tell how many were reached.
  check_blocks(table, kernel, inputs, 4 * sms);
#else
  // An idle GPU gives each SM one block before any gets two. One that is shared may need more.
  unsigned reached = 0;
  for (unsigned blocks = sms; blocks <= 4 * sms && reached < sms; blocks *= 2)
    reached = check_blocks(table, kernel, inputs, blocks);
  if (reached < sms) observe("sms-reached", "%u of %u", reached, sms);
#endif
}

}  // namespace suite::instructions
