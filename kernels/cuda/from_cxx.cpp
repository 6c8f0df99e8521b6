// A C++ source gets the toolkit's headers as system headers, which CPATH and -I outrank; nvcc puts its own first.
// The identity check reads which ones this file took.

#include <cuda_runtime_api.h>  // IWYU pragma: keep
