#include "kernel.h"

namespace {

constexpr int block_size = 256;

__global__ void scale(const float* in, float* out, float factor, std::int64_t count) {
  const std::int64_t at = (std::int64_t{blockIdx.x} * block_size) + threadIdx.x;
  if (at < count) out[at] = in[at] * factor;
}

}  // namespace

cudaError_t launch_scale(const float* in, float* out, float factor, std::int64_t count, cudaStream_t stream) {
  scale<<<static_cast<unsigned>((count / block_size) + 1), block_size, 0, stream>>>(in, out, factor, count);
  return cudaGetLastError();
}
