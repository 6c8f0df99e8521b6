// A C++ source gets the toolkit's headers as system headers, which CPATH and -I outrank; nvcc puts its own first.
// The identity check reads which ones this file took.

#include <cuda_runtime_api.h>  // IWYU pragma: keep

// With cl.exe that list has gaps: Ninja leaves out what lies under Program Files, and MSBuild what lies in AppData.
#if defined(_MSC_VER) && CUDART_VERSION != TOOLKIT_MAJOR * 1000 + TOOLKIT_MINOR * 10
#error C++ sources get the headers of another CUDA toolkit
#endif
