// The instructions of sm_80 that a matrix product needs. All of them compile for other GPUs too, where the copies wait
// for their data and the instructions of the tensor cores do nothing.
#pragma once

#include "cuda/runtime.cuh"

namespace suite::ampere {

#ifndef SUITE_AMD
__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}
#endif

// Starts to copy 16 bytes from global to shared memory.
template <typename T>
__device__ void start_copy(T* to, const T* from) {
  static_assert(sizeof(T) == 16);
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from) : "memory");
#else
  *to = *from;
#endif
}

// The copies that this thread has started since the last call become one group.
__device__ inline void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits for this thread's groups of copies, except the newest `still_running`.
template <int still_running>
__device__ void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(still_running) : "memory");
#endif
}

// A warp loads four matrices of 8 by 8 elements, in the layout that `multiply` takes. Each lane names one line.
__device__ inline uint4 load_matrices([[maybe_unused]] const uint4* line) {
  uint4 matrices{};
#if __CUDA_ARCH__ >= 800
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(matrices.x), "=r"(matrices.y), "=r"(matrices.z), "=r"(matrices.w)
               : "r"(shared_address(line))
               : "memory");
#endif
  return matrices;
}

// A warp adds a BF16 product that is 16 deep to 16 by 8 sums.
__device__ inline void multiply([[maybe_unused]] float4& sums, [[maybe_unused]] uint4 a, [[maybe_unused]] uint2 b) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#endif
}

}  // namespace suite::ampere
