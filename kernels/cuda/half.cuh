// The type __half, and its functions.
#pragma once

#ifdef SUITE_HIP
#include <hip/hip_runtime.h>
// It needs the header above.
#include <hip/hip_fp16.h>
#else
#include <cuda_fp16.h>
#endif
