// Defines the kernel SUITE_KERNEL, which runs the rows of the file SUITE_ROWS. C linkage gives its parameters names
// that a row can use.
extern "C" __global__ void __launch_bounds__(case_count)
    SUITE_KERNEL([[maybe_unused]] const Operands* operands, [[maybe_unused]] Result* results, Result /*uniform_bytes*/,
                 [[maybe_unused]] unsigned block_bytes) {
#ifdef __CUDA_ARCH__
  asm volatile(
      "{ .reg .pred p, q; .reg .b32 n, m; .reg .b64 next, out;"
      " .reg .b64 in_read_only, in_constant, in_global, in_generic, in_shared, in_generic_shared, in_local;"

      // Three operands of every type. The assembler drops those that no row uses.
      " cvta.to.global.u64 next, %2; mad.wide.u32 in_read_only, 1, %4, next;"
#define SUITE_TYPE(type, ...) \
  SUITE_LOAD(a, type, 0) SUITE_LOAD(b, type, 8) SUITE_LOAD(c, type, 16) " mad.wide.u32 next, 1, %3, next;\n"
#include "instructions/types.def"
#undef SUITE_TYPE
      " mov.b32 n, a_count; mov.b32 m, b_count;"

      // The thread's cell in each kind of memory holds a and b, and it has a wide one of 32 bytes in shared memory.
      // %ctaid.y is 0, but the assembler cannot know it, and so cannot keep the local cell in registers.
      " .shared .align 128 .b8 shared_cells[%1]; .local .align 16 .b8 local_cells[32]; .reg .b32 index;"
      " mad.wide.u32 in_generic, 1, %1, %0; cvta.to.global.u64 in_global, in_generic; mov.b64 out, in_global;"
      " mov.b32 index, %%tid.x; mov.b64 in_shared, shared_cells; mad.wide.u32 in_shared, index, 16, in_shared;"
      " .shared .align 128 .b8 wide_cells[%6]; .reg .b64 wide_in_shared, wide_in_generic_shared;"
      " mov.b64 wide_in_shared, wide_cells; mad.wide.u32 wide_in_shared, index, 32, wide_in_shared;"
      " cvta.shared.u64 in_generic_shared, in_shared; cvta.shared.u64 wide_in_generic_shared, wide_in_shared;"
      " mov.b32 index, %%ctaid.y; mov.b64 in_local, local_cells; mad.wide.u32 in_local, index, 16, in_local;"
      " mov.b64 in_constant, %5;"
      " st.global.v2.b64 [in_global], {a_b64, b_b64}; st.shared.v2.b64 [in_shared], {a_b64, b_b64};"
      " st.local.v2.b64 [in_local], {a_b64, b_b64}; bar.sync 0;"

#include SUITE_ROWS
      "}"
      :
      : "l"(begin_results(results, block_bytes)), "n"(case_count * sizeof(Result)), "l"(advance(operands, threadIdx.x)),
        "n"(sizeof(Triple)), "n"(static_cast<unsigned>(Type::b64) * sizeof(Triple)),
        "l"(__cvta_generic_to_constant(&in_constant_memory)), "n"(case_count * 32)
      : "memory");
#endif
}

#undef SUITE_KERNEL
#undef SUITE_ROWS
