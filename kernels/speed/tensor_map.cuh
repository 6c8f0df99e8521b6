// Describes a BF16 matrix to Hopper's copy engine (TMA).
#pragma once

#include <cuda.h>

#include <cstring>

#include "cuda/device.cuh"
#include "speed/hopper.cuh"

namespace suite::hopper {

// The copy engine moves boxes of a matrix. A line of a box is as long as its swizzle allows.
constexpr unsigned line_elements = 64;
constexpr unsigned line_bytes = 128;

// Through the runtime, so that the program need not be linked with the driver.
inline decltype(&cuTensorMapEncodeTiled) find_encoder() {
  void* function = nullptr;
  cudaDriverEntryPointQueryResult result{};
#if CUDART_VERSION >= 13000
  CUDA_CALL(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault, &result));
#else
  CUDA_CALL(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault, &result));
#endif
  if (function == nullptr) require_success(cudaErrorCallRequiresNewerDriver, "cuTensorMapEncodeTiled");
  return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
}

inline TensorMap map_of(const void* matrix, cuuint64_t size, cuuint32_t lines_in_box) {
  static const auto encode = find_encoder();
  const cuuint64_t sizes[] = {size, size};
  const cuuint64_t stride = size * line_bytes / line_elements;
  const cuuint32_t box[] = {line_elements, lines_in_box};
  const cuuint32_t steps[] = {1, 1};
  alignas(128) CUtensorMap encoded{};
  const CUresult status = encode(&encoded, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, const_cast<void*>(matrix), sizes,
                                 &stride, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                                 CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  require_success(static_cast<cudaError>(status), "cuTensorMapEncodeTiled");
  TensorMap map;
  static_assert(sizeof map == sizeof encoded);
  std::memcpy(&map, &encoded, sizeof map);
  return map;
}

}  // namespace suite::hopper
