// Attention in one pass over the keys, with an online softmax, both full and causal.

#include "layers/common.cuh"

namespace suite::layers {
namespace {

constexpr int heads = 3;
constexpr int queries = 45;
constexpr int keys = 101;
constexpr int width = 27;
static_assert(width <= warp_size, "a lane holds one element of the result");

// One warp to a query. A lane scores one key of each tile.
__global__ void attend_online(const float* q, const float* k, const float* v, float* output, bool causal) {
  const int lane = threadIdx.x;
  const int row = blockIdx.y * queries + blockIdx.x;
  const int visible = causal ? keys - queries + blockIdx.x + 1 : keys;
  k += blockIdx.y * keys * width;
  v += blockIdx.y * keys * width;
  constexpr float lowest = -1e30F;
  float peak = lowest;
  float total = 0;
  float result = 0;
  for (int first = 0; first < visible; first += warp_size) {
    const int key = first + lane;
    float score = lowest;
    if (key < visible) {
      score = 0;
      for (int i = 0; i < width; ++i) score += q[row * width + i] * k[key * width + i];
      score *= rsqrtf(static_cast<float>(width));
    }
    const float new_peak = fmaxf(peak, across_warp(score, Larger()));
    const float rescale = expf(peak - new_peak);
    const float weight = expf(score - new_peak);
    peak = new_peak;
    total = total * rescale + across_warp(weight, Add());
    result *= rescale;
    for (int j = 0; j < warp_size && first + j < visible; ++j) {
      const float share = shuffle(weight, j);
      if (lane < width) result += share * v[(first + j) * width + lane];
    }
  }
  if (lane < width) output[row * width + lane] = result / total;
}

void attend_and_compare(bool causal) {
  const auto q = seeded<float>(heads * queries * width, 315, -2, 2);
  const auto k = seeded<float>(heads * keys * width, 316, -2, 2);
  const auto v = seeded<float>(k.size(), 317, -1, 1);
  const DeviceArray<float> device_q(q);
  const DeviceArray<float> device_k(k);
  const DeviceArray<float> device_v(v);
  const DeviceArray<float> output(q.size());

  attend_online<<<dim3(queries, heads), warp_size>>>(device_q.data(), device_k.data(), device_v.data(), output.data(),
                                                     causal);
  await_kernel();

  HostArray<double> wanted(q.size());
  for (int row = 0; row < heads * queries; ++row) {
    const int head = row / queries * keys * width;
    const int later_queries = queries - 1 - row % queries;
    attend(&q[row * width], &k[head], &v[head], causal ? keys - later_queries : keys, width, &wanted[row * width]);
  }
  // A score is off by under 1e-5 (27 additions below 32, over sqrt(27)), and so is a weight, relatively. Values are
  // below 1.
  expect_each(output.download(), 2e-5, [&](std::size_t i) { return wanted[i]; });
}

}  // namespace

void check_attention() {
  attend_and_compare(false);
  attend_and_compare(true);
}

}  // namespace suite::layers
