// A kernel of a shared library feeds one of the program, and both are found in the library's registry.

#include "cuda/device.cuh"
#include "features/feature_checks.h"
#include "features/registry.h"

namespace suite {
namespace {

__global__ void add_index(const int* in, int* out, unsigned size) {
  const unsigned i = global_thread();
  if (i < size) out[i] = in[i] + static_cast<int>(i);
}

cudaError_t launch_add_index(const int* in, int* out, unsigned size) {
  add_index<<<blocks_for(size), block_size>>>(in, out, size);
  return cudaGetLastError();
}

const bool registered = register_operator("add-index", launch_add_index);

void run_operator(const char* name, const int* in, int* out, unsigned size) {
  const Operator launch = find_operator(name);
  if (launch == nullptr) fail("the shared library's registry lacks the operator %s", name);
  require_success(launch(in, out, size), name);
  await_kernel();
}

}  // namespace

void check_shared_library() {
  if (!registered) fail("the program could not add to the shared library's registry");
  constexpr unsigned size = 10037;
  const auto x = seeded<int>(size, 103, -1e6, 1e6);
  const DeviceArray<int> device_x(x);
  const DeviceArray<int> tripled(size);
  const DeviceArray<int> y(size);

  run_operator("triple", device_x.data(), tripled.data(), size);
  run_operator("add-index", tripled.data(), y.data(), size);

  expect_each(y.download(), exactly, [&](std::size_t i) { return (3.0 * x[i]) + static_cast<double>(i); });
}

}  // namespace suite
