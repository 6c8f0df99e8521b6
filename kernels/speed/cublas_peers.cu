// cuBLAS on the same products, as the measure of what this GPU can do. To cuBLAS, a matrix by rows is its transpose.

#ifdef SUITE_HAS_CUBLAS
#include <cublas_v2.h>
#endif

#include "speed/gemm.cuh"

namespace suite {
namespace {

#ifdef SUITE_HAS_CUBLAS
void require(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_ALLOC_FAILED) require_success(cudaErrorMemoryAllocation, call);
  if (status != CUBLAS_STATUS_SUCCESS) fail("%s gave status %d", call, static_cast<int>(status));
}

// CUBLAS_COMPUTE_32F takes no TF32 unless it is asked to, and the check of the result would show it.
template <typename T>
void time_cublas(cudaDataType type, Layout layout) {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) require(cublasCreate(&handle), "cublasCreate");
  const bool k_is_fast = layout == Layout::k_is_fast;
  time_gemm<T>(layout, [&](const T* a, const T* b, T* c, int size) {
    const float one = 1;
    const float zero = 0;
    require(cublasGemmEx(handle, k_is_fast ? CUBLAS_OP_T : CUBLAS_OP_N, k_is_fast ? CUBLAS_OP_N : CUBLAS_OP_T, size,
                         size, size, &one, b, type, size, a, type, size, &zero, c, type, size, CUBLAS_COMPUTE_32F,
                         CUBLAS_GEMM_DEFAULT),
            "cublasGemmEx");
  });
}

void check_fp32() {
  time_cublas<float>(CUDA_R_32F, Layout::k_is_slow);
}

void check_bf16() {
  skip_without_bf16();
  time_cublas<Bfloat16>(CUDA_R_16BF, Layout::k_is_fast);
}
#else
void check_fp32() {
  skip("this toolkit has no cuBLAS");
}

void check_bf16() {
  skip("this toolkit has no cuBLAS");
}
#endif

}  // namespace

const Check* checks() {
  static const Check table[] = {
      {"gemm-fp32-cublas", Place::gpu, on_device<check_fp32>},
      {"gemm-bf16-cublas", Place::gpu, on_device<check_bf16>},
      {},
  };
  return table;
}

}  // namespace suite
