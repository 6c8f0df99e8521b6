// Neighbours drawn by weight, with replacement, from a graph in CSR form. Whole weights make every draw exact.

#include "cuda/device.cuh"
#include "operators/operators.h"
#include "operators/philox.cuh"
#include "operators/reference.h"

namespace suite::operators {
namespace {

constexpr unsigned nodes = 1013;
constexpr unsigned fanout = 11;
constexpr int no_neighbour = -2;  // -1 is the poison

__global__ void accumulate(const unsigned* offsets, const unsigned* weights, unsigned* running) {
  const unsigned node = global_thread();
  if (node >= nodes) return;
  unsigned sum = 0;
  for (unsigned edge = offsets[node]; edge < offsets[node + 1]; ++edge) running[edge] = sum += weights[edge];
}

__global__ void sample(std::uint64_t seed, const unsigned* offsets, const unsigned* running, const int* targets,
                       int* out) {
  const unsigned i = global_thread();
  if (i >= nodes * fanout) return;
  unsigned low = offsets[i / fanout];
  unsigned high = offsets[i / fanout + 1];
  if (low == high || running[high - 1] == 0) {
    out[i] = no_neighbour;
    return;
  }
  --high;
  const unsigned ticket = __umulhi(philox_word(seed, i), running[high]);
  while (low < high) {
    const unsigned middle = (low + high) / 2;
    if (running[middle] > ticket) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  out[i] = targets[low];
}

}  // namespace

void check_neighbour_sampling() {
  constexpr std::uint64_t key = 0xfedcba9876543210U;
  const auto degrees = seeded<unsigned>(nodes, 181, 0, 41);  // some nodes have no edge, and some edges no weight
  HostArray<unsigned> offsets(nodes + 1);
  for (unsigned node = 0; node < nodes; ++node) offsets[node + 1] = offsets[node] + degrees[node];
  const auto weights = seeded<unsigned>(offsets[nodes], 182, 0, 9);
  const auto targets = seeded<int>(offsets[nodes], 183, 0, nodes);
  const DeviceArray<unsigned> device_offsets(offsets);
  const DeviceArray<unsigned> device_weights(weights);
  const DeviceArray<int> device_targets(targets);
  const DeviceArray<unsigned> running(weights.size());
  const DeviceArray<int> out(nodes * fanout);
  accumulate<<<blocks_for(nodes), block_size>>>(device_offsets.data(), device_weights.data(), running.data());
  await_kernel();
  sample<<<blocks_for(nodes * fanout), block_size>>>(key, device_offsets.data(), running.data(), device_targets.data(),
                                                     out.data());
  await_kernel();

  expect_each(out.download(), exactly, [&](std::size_t i) -> int {
    const std::size_t first = offsets[i / fanout];
    const std::size_t degree = degrees[i / fanout];
    const std::size_t choice =
        reference::weighted_choice(weights.data() + first, degree, reference::random_word(key, i));
    if (choice == degree) return no_neighbour;
    return targets[first + choice];
  });
}

}  // namespace suite::operators
