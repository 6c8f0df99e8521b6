// cuSPARSE: a matrix in compressed rows, some of them empty, times a vector.

#include <cusparse.h>

#include "cuda/device.cuh"
#include "libraries/gpu_check.h"

#define CUSPARSE_CALL(call) require_status((call), #call)

namespace suite {
namespace {

void require_status(cusparseStatus_t status, const char* call) {
  if (status == CUSPARSE_STATUS_ALLOC_FAILED) require_success(cudaErrorMemoryAllocation, call);
  if (status != CUSPARSE_STATUS_SUCCESS) fail("%s from %s", cusparseGetErrorName(status), call);
}

void multiply() {
  constexpr int rows = 301;
  constexpr int columns = 173;
  constexpr int band = 13;  // a row's nth entry lies in the nth band of columns, which keeps them sorted
  constexpr float alpha = 0.75F;
  constexpr float beta = 0;  // so the product is not read, and can start poisoned
  HostArray<int> starts(rows + 1);
  for (int row = 0; row < rows; ++row) starts[row + 1] = starts[row] + ((row + 5) % 14);
  const int entries = starts[rows];
  auto places = seeded<int>(entries, 5, 0, band);
  for (int row = 0; row < rows; ++row) {
    for (int at = starts[row]; at < starts[row + 1]; ++at) places[at] += (at - starts[row]) * band;
  }
  const auto values = seeded<float>(entries, 6, -1, 1);
  const auto vector = seeded<float>(columns, 7, -1, 1);
  const DeviceArray<int> device_starts(starts);
  const DeviceArray<int> device_places(places);
  const DeviceArray<float> device_values(values);
  const DeviceArray<float> device_vector(vector);
  const DeviceArray<float> product(rows);

  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t a = nullptr;
  cusparseDnVecDescr_t x = nullptr;
  cusparseDnVecDescr_t y = nullptr;
  CUSPARSE_CALL(cusparseCreate(&handle));
  CUSPARSE_CALL(cusparseCreateCsr(&a, rows, columns, entries, device_starts.data(), device_places.data(),
                                  device_values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                  CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  CUSPARSE_CALL(cusparseCreateDnVec(&x, columns, device_vector.data(), CUDA_R_32F));
  CUSPARSE_CALL(cusparseCreateDnVec(&y, rows, product.data(), CUDA_R_32F));
  std::size_t bytes = 0;
  CUSPARSE_CALL(cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, a, x, &beta, y, CUDA_R_32F,
                                        CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
  const DeviceArray<char> workspace(bytes + 1);  // never empty
  CUSPARSE_CALL(cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, a, x, &beta, y, CUDA_R_32F,
                             CUSPARSE_SPMV_ALG_DEFAULT, workspace.data()));
  await_kernel();
  CUSPARSE_CALL(cusparseDestroyDnVec(y));
  CUSPARSE_CALL(cusparseDestroyDnVec(x));
  CUSPARSE_CALL(cusparseDestroySpMat(a));
  CUSPARSE_CALL(cusparseDestroy(handle));

  // At most 13 products and 13 sums, each under 8 and so rounded by at most 2^-22.
  expect_each(product.download(), 1e-5, [&](std::size_t row) {
    double sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; ++at) sum += static_cast<double>(values[at]) * vector[places[at]];
    return alpha * sum;
  });
}

}  // namespace

void check_library_on_gpu() {
  on_device<multiply>();
}

}  // namespace suite
