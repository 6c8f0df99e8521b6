// NCCL: all-gather and reduce-scatter over every visible GPU, from one process.

#include <nccl.h>

#include <cstring>
#include <memory>
#include <vector>

#include "cuda/device.cuh"
#include "libraries/gpu_check.h"

#define NCCL_CALL(call) require_status((call), #call)

namespace suite {
namespace {

constexpr std::size_t share = 1021;

void require_status(ncclResult_t status, const char* call) {
  if (status == ncclSuccess) return;
  // NCCL has no status for a lack of memory, but passes on CUDA's words for it.
#if NCCL_VERSION_CODE >= 21300
  const char* detail = ncclGetLastError(nullptr);
#else
  const char* detail = "";
#endif
  if (std::strstr(detail, "out of memory") != nullptr) require_success(cudaErrorMemoryAllocation, call);
  fail("%s from %s: %s", ncclGetErrorString(status), call, detail);
}

// What one GPU holds. All-gather sends the first share of its values, and reduce-scatter sends them all.
struct Rank {
  Rank(int rank, int ranks)
      : values(seeded<float>(share * ranks, 12 + rank, -1, 1)), sent(values), gathered(share * ranks), reduced(share) {}

  HostArray<float> values;
  DeviceArray<float> sent;
  DeviceArray<float> gathered;
  DeviceArray<float> reduced;
};

void exchange() {
  if (device_ordinal() != 0) skip("it runs once, from device 0, over all visible GPUs");
  int count = 0;
  CUDA_CALL(cudaGetDeviceCount(&count));
  std::vector<std::unique_ptr<Rank>> ranks;
  for (int r = 0; r < count; ++r) {
    CUDA_CALL(cudaSetDevice(r));
    ranks.push_back(std::make_unique<Rank>(r, count));
  }
  HostArray<ncclComm_t> links(count);
  NCCL_CALL(ncclCommInitAll(links.data(), count, nullptr));

  // One thread speaks for every rank, so without a group the first would wait for the others for ever.
  const auto on_every_rank = [&](auto collective) {
    NCCL_CALL(ncclGroupStart());
    for (int r = 0; r < count; ++r) {
      CUDA_CALL(cudaSetDevice(r));
      collective(*ranks[r], links[r]);
    }
    NCCL_CALL(ncclGroupEnd());
  };
  on_every_rank([](const Rank& rank, ncclComm_t link) {
    NCCL_CALL(ncclAllGather(rank.sent.data(), rank.gathered.data(), share, ncclFloat, link, nullptr));
  });
  on_every_rank([](const Rank& rank, ncclComm_t link) {
    NCCL_CALL(ncclReduceScatter(rank.sent.data(), rank.reduced.data(), share, ncclFloat, ncclSum, link, nullptr));
  });

  for (int r = 0; r < count; ++r) {
    CUDA_CALL(cudaSetDevice(r));
    await_kernel();
    expect_each(ranks[r]->gathered.download(), exactly,
                [&](std::size_t i) { return ranks[i / share]->values[i % share]; });
    // One rounding for each further rank, of a sum no greater than their number.
    expect_each(ranks[r]->reduced.download(), (count - 1) * count * 0x1p-24, [&](std::size_t i) {
      double sum = 0;
      for (const auto& rank : ranks) sum += rank->values[(r * share) + i];
      return sum;
    });
  }
  for (int r = 0; r < count; ++r) NCCL_CALL(ncclCommDestroy(links[r]));
}

}  // namespace

void check_library_on_gpu() {
  on_device<exchange>();
}

}  // namespace suite
