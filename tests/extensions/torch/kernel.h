#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

cudaError_t launch_scale(const float* in, float* out, float factor, std::int64_t count, cudaStream_t stream);
