// Every thread of a three-dimensional grid runs, and gets its arguments.

#include "cuda/device.cuh"
#include "cuda/kernels.h"

namespace suite {
namespace {

__global__ void number_threads(unsigned* numbers, unsigned first) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned index = block * (blockDim.x * blockDim.y * blockDim.z) + thread;
  numbers[index] = first + index;
}

}  // namespace

void check_launch() {
  int devices = 0;
  CUDA_CALL(cudaGetDeviceCount(&devices));
  observe("devices", "%d", devices);

  constexpr unsigned first = 1009;
  const dim3 grid(11, 7, 5);
  const dim3 block(13, 5, 3);
  const DeviceArray<unsigned> numbers(std::size_t{grid.x} * grid.y * grid.z * block.x * block.y * block.z);
  number_threads<<<grid, block>>>(numbers.data(), first);
  await_kernel();
  expect_each(numbers.download(), exactly, [](std::size_t i) { return first + i; });
}

}  // namespace suite
