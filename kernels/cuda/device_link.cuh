// What device_link_callee.cu defines for device_link_caller.cu. Only the device linker can join the two.
#pragma once

#include "cuda/runtime.cuh"

namespace suite {

extern __device__ unsigned linked_offset;
__device__ unsigned linked_square(unsigned value);

}  // namespace suite
