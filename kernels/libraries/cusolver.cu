// cuSOLVER: a thin SVD, by columns. Its vectors are unique only up to sign, so it is judged by what defines it.

#include <cusolverDn.h>

#include "cuda/device.cuh"
#include "libraries/gpu_check.h"

#define CUSOLVER_CALL(call) require_status((call), #call)

namespace suite {
namespace {

constexpr int rows = 37;
constexpr int columns = 23;

// The error of a stable SVD is of the order of rows * 2^-24 * the largest singular value (about 6), or 1.3e-5.
constexpr double tolerance = 5e-5;

void require_status(cusolverStatus_t status, const char* call) {
  if (status == CUSOLVER_STATUS_ALLOC_FAILED) require_success(cudaErrorMemoryAllocation, call);
  if (status != CUSOLVER_STATUS_SUCCESS) fail("status %d from %s", static_cast<int>(status), call);
}

void expect_orthonormal_columns(const HostArray<float>& matrix, std::size_t height) {
  HostArray<double> products(columns * columns);
  for (std::size_t i = 0; i < products.size(); ++i) {
    for (std::size_t k = 0; k < height; ++k) {
      products[i] += static_cast<double>(matrix[(i / columns * height) + k]) * matrix[(i % columns * height) + k];
    }
  }
  expect_each(products, tolerance, [](std::size_t i) { return i / columns == i % columns ? 1 : 0; });
}

void expect_svd_of(const HostArray<float>& a, const HostArray<float>& u, const HostArray<float>& s,
                   const HostArray<float>& vt) {
  for (int k = 0; k < columns; ++k) {
    const bool ordered = s[k] >= (k + 1 < columns ? s[k + 1] : 0);
    if (!ordered) fail("singular value %d is %.10g, which is negative or out of order", k, s[k]);
  }
  HostArray<double> rebuilt(a.size());
  for (std::size_t i = 0; i < rebuilt.size(); ++i) {
    for (std::size_t k = 0; k < columns; ++k) {
      rebuilt[i] += static_cast<double>(u[(k * rows) + (i % rows)]) * s[k] * vt[(i / rows * columns) + k];
    }
  }
  expect_each(rebuilt, tolerance, [&](std::size_t i) { return a[i]; });
  expect_orthonormal_columns(u, rows);
  expect_orthonormal_columns(vt, columns);  // it is square, so its rows are orthonormal too
}

void decompose() {
  const auto a = seeded<float>(rows * columns, 8, -1, 1);
  const DeviceArray<float> device_a(a);
  const DeviceArray<float> u(rows * columns);
  const DeviceArray<float> s(columns);
  const DeviceArray<float> vt(columns * columns);
  const DeviceArray<float> unconverged(columns - 1);
  const DeviceArray<int> info(1);

  cusolverDnHandle_t handle = nullptr;
  CUSOLVER_CALL(cusolverDnCreate(&handle));
  int size = 0;
  CUSOLVER_CALL(cusolverDnSgesvd_bufferSize(handle, rows, columns, &size));
  const DeviceArray<float> workspace(size);
  CUSOLVER_CALL(cusolverDnSgesvd(handle, 'S', 'S', rows, columns, device_a.data(), rows, s.data(), u.data(), rows,
                                 vt.data(), columns, workspace.data(), size, unconverged.data(), info.data()));
  await_kernel();
  CUSOLVER_CALL(cusolverDnDestroy(handle));

  const int outcome = info.download()[0];
  if (outcome != 0) fail("the SVD ended with info %d", outcome);
  expect_svd_of(a, u.download(), s.download(), vt.download());
}

}  // namespace

void check_library_on_gpu() {
  on_device<decompose>();
}

}  // namespace suite
