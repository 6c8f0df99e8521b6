// Gather and stack, each along the middle one of three axes.

#include "cuda/device.cuh"
#include "operators/operators.h"

namespace suite::operators {
namespace {

constexpr unsigned outer = 13;
constexpr unsigned inner = 37;

// A negative index counts from the end.
__global__ void gather(const float* x, int length, const long long* indices, unsigned count, float* out) {
  const unsigned i = global_thread();
  if (i >= outer * count * inner) return;
  long long index = indices[i / inner % count];
  if (index < 0) index += length;
  out[i] = x[(i / (count * inner) * length + index) * inner + i % inner];
}

constexpr unsigned parts = 3;

struct Parts {
  const float* data[parts];
};

__global__ void stack(Parts inputs, float* out) {
  const unsigned i = global_thread();
  if (i < outer * parts * inner) out[i] = inputs.data[i / inner % parts][i / (parts * inner) * inner + i % inner];
}

// Fails unless out[o][m] is the row that row_of(o, m) points to.
template <typename RowOf>
void expect_rows(const DeviceArray<float>& out, unsigned middle, RowOf row_of) {
  HostArray<const float*> rows(outer * middle);
  for (unsigned o = 0; o < outer; ++o) {
    for (unsigned m = 0; m < middle; ++m) rows[o * middle + m] = row_of(o, m);
  }
  expect_each(out.download(), exactly, [&](std::size_t i) { return rows[i / inner][i % inner]; });
}

}  // namespace

void check_gather() {
  constexpr int length = 101;
  constexpr unsigned count = 211;
  const auto x = seeded<float>(outer * length * inner, 161, -1, 1);
  auto indices = seeded<long long>(count, 162, -length, length);
  indices[0] = -length;
  indices[1] = length - 1;
  const DeviceArray<float> device_x(x);
  const DeviceArray<long long> device_indices(indices);
  const DeviceArray<float> out(outer * count * inner);
  gather<<<blocks_for(outer * count * inner), block_size>>>(device_x.data(), length, device_indices.data(), count,
                                                            out.data());
  await_kernel();
  expect_rows(out, count, [&](unsigned o, unsigned m) {
    return &x[(o * length + static_cast<std::size_t>((indices[m] + length) % length)) * inner];
  });
}

void check_stack() {
  const auto a = seeded<float>(outer * inner, 163, -1, 1);
  const auto b = seeded<float>(outer * inner, 164, -1, 1);
  const auto c = seeded<float>(outer * inner, 165, -1, 1);
  const DeviceArray<float> device_a(a);
  const DeviceArray<float> device_b(b);
  const DeviceArray<float> device_c(c);
  const DeviceArray<float> out(outer * parts * inner);
  const Parts inputs = {{device_a.data(), device_b.data(), device_c.data()}};
  stack<<<blocks_for(outer * parts * inner), block_size>>>(inputs, out.data());
  await_kernel();
  const float* const sources[] = {a.data(), b.data(), c.data()};
  expect_rows(out, parts, [&](unsigned o, unsigned m) { return sources[m] + o * inner; });
}

}  // namespace suite::operators
