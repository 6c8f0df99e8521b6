// Defines the kernel SUITE_KERNEL, which runs the rows of the file SUITE_ROWS.
//
// A compiler that gets one form wrong should give a wrong result that names it, and not a crash. So there is no loop,
// and addresses are made with a few forms that compilers seldom use. C linkage gives the parameters known names.
extern "C" __global__ void __launch_bounds__(case_count)
    SUITE_KERNEL(const Operands* /*operands*/, Result* /*results*/, Result /*uniform_bytes*/,
                 unsigned /*block_bytes*/) {
#ifdef __CUDA_ARCH__
  asm volatile(
      "{ .reg .pred p, q; .reg .b32 n, m, thread, index; .reg .b64 next, out;"
      " mov.u32 thread, %%tid.x; mov.u32 index, %%ctaid.x;"

      // The origin row.
      " ld.param.s64 out, " PARAMETER(1) "; ld.param.s32 n, " PARAMETER(3) ";"
      " mad.wide.u32 out, index, n, out; mad.wide.u32 out, thread, 16, out;"
      " mov.u32 index, %%smid; st.v2.s32 [out], {index, %0};"

      // Three operands of every type. The assembler drops those that no row uses.
      " ld.param.s64 next, " PARAMETER(0) "; mad.wide.u32 next, thread, %2, next; cvta.to.global.u64 next, next;"
      " .reg .b64 in_read_only; mad.wide.u32 in_read_only, 1, %4, next;"
#define SUITE_TYPE(type, ...) \
  SUITE_LOAD(a, type, 0) SUITE_LOAD(b, type, 8) SUITE_LOAD(c, type, 16) " mad.wide.u32 next, 1, %3, next;\n"
#include "instructions/types.def"
#undef SUITE_TYPE
      " mov.u32 n, a_count; mov.u32 m, b_count;"

      // The thread's cell in each kind of memory, which holds a and b.
      " .reg .b64 in_constant; mov.u64 in_constant, %5;"
      " .reg .b64 in_generic, in_global; mad.wide.u32 in_generic, 1, %1, out;"
      " cvta.to.global.u64 in_global, in_generic; mov.u64 out, in_global;"
      " st.global.v2.s64 [in_global], {a_b64, b_b64};"
      " .shared .align 128 .b8 shared_cells[%1]; .reg .b64 in_shared, in_generic_shared;"
      " mov.u64 in_shared, shared_cells; mad.wide.u32 in_shared, thread, 16, in_shared;"
      " cvta.shared.u64 in_generic_shared, in_shared; st.shared.v2.s64 [in_shared], {a_b64, b_b64};"
      // %ctaid.y is 0, but the assembler cannot know it, and so cannot keep the local cell in registers.
      " .local .align 16 .b8 local_cells[32]; .reg .b64 in_local; mov.u32 index, %%ctaid.y;"
      " mov.u64 in_local, local_cells; mad.wide.u32 in_local, index, 16, in_local;"
      " st.local.v2.s64 [in_local], {a_b64, b_b64};"

      // A wide cell of 32 bytes.
      " .shared .align 128 .b8 wide_cells[%6]; .reg .b64 wide_in_shared, wide_in_generic_shared;"
      " mov.u64 wide_in_shared, wide_cells; mad.wide.u32 wide_in_shared, thread, 32, wide_in_shared;"
      " cvta.shared.u64 wide_in_generic_shared, wide_in_shared; bar.sync 0;"

#include SUITE_ROWS
      "}"
      :
      : "n"(__CUDA_ARCH__ / 10), "n"(case_count * sizeof(Result)), "n"(sizeof(Operands)), "n"(sizeof(Triple)),
        "n"(static_cast<unsigned>(Type::b64) * sizeof(Triple)), "l"(__cvta_generic_to_constant(&in_constant_memory)),
        "n"(case_count * 32)
      : "memory");
#endif
}

#undef SUITE_KERNEL
#undef SUITE_ROWS
