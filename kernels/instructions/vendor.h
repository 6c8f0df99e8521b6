// All that the instruction checks know of one vendor's instructions.
#pragma once

#include "instructions/ptx/rows.h"
#include "instructions/row.h"

// The tables, each made of ROW(since, form, registers, result, operand, space, text).
#define SUITE_FLOAT_ROWS "instructions/ptx/float.def"
#define SUITE_CONVERSION_ROWS "instructions/ptx/conversion.def"
#define SUITE_INTEGER_ROWS "instructions/ptx/integer.def"
#define SUITE_LOAD_ROWS "instructions/ptx/load.def"
#define SUITE_STORE_ROWS "instructions/ptx/store.def"
#define SUITE_ATOMIC_ROWS "instructions/ptx/atomic.def"
#define SUITE_WARP_ROWS "instructions/ptx/warp.def"
#define SUITE_TENSOR_ROWS "instructions/ptx/tensor.def"

// Including this defines a kernel, named SUITE_KERNEL, that runs the table SUITE_ROWS.
#define SUITE_DEFINE_KERNEL "instructions/ptx/kernel.inc"

#ifdef __CUDA_ARCH__
#include "instructions/ptx/device.cuh"  // origin(), and what that kernel needs
#elif defined(__HIP_DEVICE_COMPILE__)
namespace suite::instructions {

// A block's origin row. AMD runs only the rows in C++, which need no architecture.
__device__ inline Result origin() {
  return {__smid(), 0};
}

}  // namespace suite::instructions
#endif
