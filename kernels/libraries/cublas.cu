// cuBLAS: C = alpha A B + beta C in FP32, by columns.

#include <cublas_v2.h>

#include "cuda/device.cuh"
#include "libraries/gpu_check.h"

#define CUBLAS_CALL(call) require_status((call), #call)

namespace suite {
namespace {

void require_status(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_ALLOC_FAILED) require_success(cudaErrorMemoryAllocation, call);
  if (status != CUBLAS_STATUS_SUCCESS) fail("%s from %s", cublasGetStatusName(status), call);
}

void multiply() {
  constexpr int rows = 67;
  constexpr int columns = 45;
  constexpr int depth = 131;
  constexpr float alpha = 0.75F;
  constexpr float beta = 0;  // so C is not read, and can start poisoned
  const auto a = seeded<float>(rows * depth, 1, -1, 1);
  const auto b = seeded<float>(depth * columns, 2, -1, 1);
  const DeviceArray<float> device_a(a);
  const DeviceArray<float> device_b(b);
  const DeviceArray<float> product(rows * columns);

  cublasHandle_t handle = nullptr;
  CUBLAS_CALL(cublasCreate(&handle));
  CUBLAS_CALL(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, rows, columns, depth, &alpha, device_a.data(), rows,
                          device_b.data(), depth, &beta, product.data(), rows));
  await_kernel();
  CUBLAS_CALL(cublasDestroy(handle));

  // 131 roundings of at most 2^-21 each, as the sums stay under 16. TF32 would be off by about 1e-3.
  expect_each(product.download(), 1e-4, [&](std::size_t i) {
    double sum = 0;
    for (std::size_t k = 0; k < depth; ++k)
      sum += static_cast<double>(a[(k * rows) + (i % rows)]) * b[(i / rows * depth) + k];
    return alpha * sum;
  });
}

}  // namespace

void check_library_on_gpu() {
  on_device<multiply>();
}

}  // namespace suite
