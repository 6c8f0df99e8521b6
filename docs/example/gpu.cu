// CUDA and HIP name the same things with different prefixes.
#ifdef WITH_HIP
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#endif

#include <memory>
#include <stdexcept>

#include "gpu.h"

namespace {

constexpr unsigned bins = 256;

void check(GPU(Error_t) error) {
  if (error != GPU(Success)) throw std::runtime_error(GPU(GetErrorString)(error));
}

template <typename T>
using DevicePointer = std::unique_ptr<T, GPU(Error_t) (*)(void*)>;

template <typename T>
DevicePointer<T> copy_to_device(const T* values, size_t count) {
  T* memory = nullptr;
  check(GPU(Malloc)(&memory, count * sizeof(T)));
  DevicePointer<T> owner(memory, GPU(Free));
  check(GPU(Memcpy)(memory, values, count * sizeof(T), GPU(MemcpyHostToDevice)));
  return owner;
}

// A block has one thread for each bin. It counts in shared memory, so that few additions reach global memory.
__global__ void count_bytes(const char* bytes, size_t size, unsigned long long* totals) {
  __shared__ unsigned counts[bins];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (size_t i = blockIdx.x * bins + threadIdx.x; i < size; i += gridDim.x * bins) {
    atomicAdd(&counts[static_cast<unsigned char>(bytes[i])], 1U);
  }
  __syncthreads();
  atomicAdd(&totals[threadIdx.x], static_cast<unsigned long long>(counts[threadIdx.x]));
}

}  // namespace

std::string why_no_gpu() {
#ifndef __HIP_PLATFORM_AMD__
  int driver_version = 0;
  check(GPU(DriverGetVersion)(&driver_version));
  if (driver_version == 0) return "no NVIDIA driver is installed";
#endif
  int devices = 0;
  const GPU(Error_t) error = GPU(GetDeviceCount)(&devices);
  if (error == GPU(ErrorNoDevice)) return GPU(GetErrorString)(error);
  check(error);
  return "";
}

Histogram count_on_gpu(const std::string& bytes) {
  constexpr unsigned blocks = 128;
  Histogram histogram{};
  const DevicePointer<char> input = copy_to_device(bytes.data(), bytes.size());
  const DevicePointer<unsigned long long> totals = copy_to_device(histogram.data(), histogram.size());
  count_bytes<<<blocks, bins>>>(input.get(), bytes.size(), totals.get());
  check(GPU(GetLastError)());
  check(GPU(Memcpy)(histogram.data(), totals.get(), sizeof(histogram), GPU(MemcpyDeviceToHost)));
  return histogram;
}
