// The type for bfloat16, which converts to and from float with static_cast.
#pragma once

#ifdef SUITE_AMD
#include <hip/hip_runtime.h>
// It needs the header above.
#include <hip/hip_bfloat16.h>
#else
#include <cuda_bf16.h>
#endif

namespace suite {

#ifdef SUITE_AMD
using Bfloat16 = hip_bfloat16;
#else
using Bfloat16 = __nv_bfloat16;
#endif

}  // namespace suite
