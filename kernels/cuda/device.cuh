// Calls of the runtime that end the check when they fail, and memory on the GPU.
#pragma once

#include "cuda/runtime.cuh"
#include "harness/check.h"
#include "harness/data.h"

#ifdef SUITE_HIP
#define SUITE_CALL_TEXT(...) #__VA_ARGS__  // expanded once more, so that a failure names HIP's function
#define CUDA_CALL(call) ::suite::require_success((call), SUITE_CALL_TEXT(call))
#else
#define CUDA_CALL(call) ::suite::require_success((call), #call)
#endif

namespace suite {

// Under HIP on NVIDIA, a status is CUDA's own where it comes from a library, or from a function that HIP lacks.
template <typename Status>
void require_success(Status status, const char* call) {
  if (status == Status{}) return;
  static_cast<void>(cudaGetLastError());  // or the next check would inherit it
  const bool context_lost = cudaDeviceSynchronize() != cudaSuccess;
  fail_with_cuda_error(native_error(status), native_error_text(status), call, context_lost);
}

// A launch reports nothing by itself.
inline void await_kernel() {
  require_success(cudaGetLastError(), "a kernel launch");
  require_success(cudaDeviceSynchronize(), "a running kernel");
}

// Any check can be the first of a process, since the suite is started again after a crash.
template <void (*check)()>
void on_device() {
  CUDA_CALL(cudaSetDevice(device_ordinal()));
  check();
}

constexpr unsigned block_size = 256;

inline unsigned blocks_for(std::size_t threads, unsigned per_block = block_size) {
  return static_cast<unsigned>((threads + per_block - 1) / per_block);
}

__device__ inline unsigned global_thread() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

template <typename T>
class DeviceArray {
 public:
  // Starts poisoned, with every bit set (NaN, for floating point), so that an element left unwritten shows.
  explicit DeviceArray(std::size_t size) : size_(size) {
    CUDA_CALL(cudaMalloc(&data_, bytes()));
    CUDA_CALL(cudaMemset(data_, 0xff, bytes()));
  }
  explicit DeviceArray(const HostArray<T>& values) : DeviceArray(values.size()) {
    CUDA_CALL(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { static_cast<void>(cudaFree(data_)); }

  HostArray<T> download() const {
    HostArray<T> values(size_);
    CUDA_CALL(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

  T* data() const { return data_; }
  std::size_t bytes() const { return size_ * sizeof(T); }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

}  // namespace suite
