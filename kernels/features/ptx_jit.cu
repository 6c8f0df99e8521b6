// A kernel with no machine code beside it, so the driver has to compile its PTX.

#include "features/architecture.cuh"
#include "features/feature_checks.h"

namespace suite {

#ifdef SUITE_ARCHITECTURES
namespace {

__global__ void cube_and_subtract(const int* in, int* out, unsigned size) {
  const unsigned i = global_thread();
  if (i < size) out[i] = in[i] * in[i] * in[i] - 5;
}

// An older driver is tried first, since it often can compile the PTX.
void compile_or_skip() {
  int driver = 0;
  CUDA_CALL(cudaDriverGetVersion(&driver));
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, cube_and_subtract);
  static_cast<void>(cudaGetLastError());
  if (native_error(status) == cudaErrorUnsupportedPtxVersion && driver < CUDART_VERSION) {
    skip("the driver is older than the toolkit, and cannot compile its PTX");
  }
  require_success(status, "compiling PTX");
}

}  // namespace

void check_ptx_jit() {
  if (!suits_gpu(SUITE_ARCHITECTURES, CodeForm::ptx)) skip("the kit builds no PTX for this GPU");
  compile_or_skip();
  constexpr unsigned size = 10009;
  const auto x = seeded<int>(size, 102, -1000, 1000);
  const DeviceArray<int> device_x(x);
  const DeviceArray<int> y(size);

  cube_and_subtract<<<blocks_for(size), block_size>>>(device_x.data(), y.data(), size);
  await_kernel();

  expect_each(y.download(), exactly, [&](std::size_t i) { return (static_cast<double>(x[i]) * x[i] * x[i]) - 5; });
}
#else
void check_ptx_jit() {
#if defined(SUITE_AMD)
  skip("only NVIDIA's GPUs have PTX");
#elif defined(SUITE_DEVICE_CLANG)
  skip("clang cannot build PTX without machine code, which the driver would run instead");
#else
  skip("the kit's architectures are not a list of numbers in " SUITE_ARCHITECTURES_VARIABLE " alone");
#endif
}
#endif

}  // namespace suite
