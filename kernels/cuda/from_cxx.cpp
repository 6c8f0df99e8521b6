// A C++ source gets the toolkit's headers as system headers, which CPATH and -I outrank; nvcc puts its own first.
// The identity check reads which ones this file took.

#ifdef SUITE_HIP
#include <hip/hip_runtime_api.h>  // IWYU pragma: keep
#else
#include <cuda_runtime_api.h>  // IWYU pragma: keep
#endif

// With cl.exe that list has gaps: Ninja leaves out what lies under Program Files, and MSBuild what lies in AppData.
#if defined(_MSC_VER) && !defined(SUITE_AMD) && CUDART_VERSION != TOOLKIT_MAJOR * 1000 + TOOLKIT_MINOR * 10
#error C++ sources get the headers of another CUDA toolkit
#endif
