#include "cuda/device_link.cuh"

namespace suite {

__device__ unsigned linked_offset = 41;

__device__ unsigned linked_square(unsigned value) {
  return value * value;
}

}  // namespace suite
