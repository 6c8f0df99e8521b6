// A registry of operators in a shared library, filled before main from both sides, as frameworks fill theirs.
#pragma once

#include "cuda/runtime.cuh"

#if defined(_WIN32) && defined(SUITE_BUILDS_REGISTRY)
#define SUITE_SHARED __declspec(dllexport)
#elif defined(_WIN32)
#define SUITE_SHARED __declspec(dllimport)
#else
#define SUITE_SHARED __attribute__((visibility("default")))
#endif

namespace suite {

// Returns its launch's status, since each side may have a runtime, and so a last error, of its own.
using Operator = cudaError_t (*)(const int* in, int* out, unsigned size);

// False when the registry is full.
SUITE_SHARED bool register_operator(const char* name, Operator launch);

// Null for an unknown name.
SUITE_SHARED Operator find_operator(const char* name);

}  // namespace suite
