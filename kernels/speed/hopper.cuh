// The instructions of sm_90a that a matrix product needs. Addresses are of shared memory.
#pragma once

#include <cstdint>

namespace suite::hopper {

// The bytes of a CUtensorMap, aligned as the copy engine needs them. With MSVC that type cannot be a kernel's
// parameter: it is either not aligned at all, or, under /Zc:__cplusplus, more than a parameter can be (error C2719).
struct alignas(64) TensorMap {
  std::uint64_t opaque[16];
};

__device__ inline void init_barrier(unsigned barrier, unsigned arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals));
}

// Arrives at the barrier that has this address in the given block of the cluster.
__device__ inline void arrive(unsigned barrier, unsigned block) {
  asm volatile("{ .reg .b32 r; mapa.shared::cluster.u32 r, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [r]; }"
               :
               : "r"(barrier), "r"(block)
               : "memory");
}

__device__ inline void arrive_and_expect(unsigned barrier, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

__device__ inline void await(unsigned barrier, unsigned phase) {
  for (unsigned done = 0; done == 0;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(barrier), "r"(phase)
                 : "memory");
  }
}

__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// Lets the copy engine see what this thread has written to shared memory.
__device__ inline void fence_for_copy_engine() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// The copy engine brings a box of a matrix, and counts its bytes off at the barrier.
__device__ inline void load_box(unsigned to, const TensorMap& map, int k, int line, unsigned barrier) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               :
               : "r"(to), "l"(&map), "r"(k), "r"(line), "r"(barrier)
               : "memory");
}

// The same, with one read, for the first `blocks` blocks of the cluster. Each counts the bytes at its own barrier.
template <unsigned blocks>
__device__ void multicast_box(unsigned to, const TensorMap& map, int k, int line, unsigned barrier) {
  constexpr std::uint16_t mask = (1U << blocks) - 1;
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
      "[%0], [%1, {%2, %3}], [%4], %5;"
      :
      : "r"(to), "l"(&map), "r"(k), "r"(line), "r"(barrier), "h"(mask)
      : "memory");
}

// The copy engine starts to write a box of a matrix.
__device__ inline void store_box(unsigned from, const TensorMap& map, int column, int row) {
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3]; cp.async.bulk.commit_group;"
               :
               : "l"(&map), "r"(column), "r"(row), "r"(from)
               : "memory");
}

// Waits until the copy engine has read the boxes that this thread stored, except the newest `still_running`.
template <int still_running>
__device__ void await_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(still_running) : "memory");
}

__device__ inline unsigned to_bf16_pair(float first, float second) {
  unsigned pair = 0;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  return pair;
}

// A warp writes 16 by 16 results as BF16, from eight sums in each lane. Each lane names the place of eight results.
__device__ inline void store_matrices(unsigned to, const float* sums) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
               :
               : "r"(to), "r"(to_bf16_pair(sums[0], sums[1])), "r"(to_bf16_pair(sums[2], sums[3])),
                 "r"(to_bf16_pair(sums[4], sums[5])), "r"(to_bf16_pair(sums[6], sums[7]))
               : "memory");
}

// For lines of 128 bytes, swizzled as the copy engine leaves them, with 1024 bytes from one group of eight to the next.
__device__ inline std::uint64_t describe(unsigned address) {
  const unsigned in_block = address & 0x3ffffU;  // the higher bits name the block in its cluster
  return (in_block >> 4U) | (1ULL << 16U) | (64ULL << 32U) | (1ULL << 62U);
}

__device__ inline void begin_products() {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void end_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int still_running>
__device__ inline void await_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(still_running) : "memory");
}

#define SUITE_SUMS_4(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define SUITE_SUMS_16(i) SUITE_SUMS_4(i), SUITE_SUMS_4((i) + 4), SUITE_SUMS_4((i) + 8), SUITE_SUMS_4((i) + 12)
#define SUITE_SUMS_64(i) SUITE_SUMS_16(i), SUITE_SUMS_16((i) + 16), SUITE_SUMS_16((i) + 32), SUITE_SUMS_16((i) + 48)

// Four warps start on 64 by 256 results, 16 deep. With `adds` 0, what `sums` held is dropped.
__device__ inline void multiply(float (&sums)[128], std::uint64_t a, std::uint64_t b, int adds) {
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %130, 0; wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, "
      "%23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, "
      "%44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, "
      "%65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83, %84, %85, "
      "%86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101, %102, %103, %104, "
      "%105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, "
      "%122, %123, %124, %125, %126, %127 "
      "}, %128, %129, p, 1, 1, 0, 0; }"
      : SUITE_SUMS_64(0), SUITE_SUMS_64(64)
      : "l"(a), "l"(b), "r"(adds));
}

// The compiler does not know that the sums arrive late, and could read them before await_products.
__device__ inline void pin(float (&sums)[128]) {
  asm volatile("" : SUITE_SUMS_64(0), SUITE_SUMS_64(64)::"memory");
}

}  // namespace suite::hopper
