#include "instructions/checks.h"
#include "instructions/every_sm.cuh"

namespace suite::instructions {

#define SUITE_KERNEL suite_run_warps
#define SUITE_ROWS SUITE_WARP_ROWS
#include SUITE_DEFINE_KERNEL

void check_warp() {
  check_on_every_sm(warp_table, suite_run_warps);
}

#define SUITE_KERNEL suite_run_tensors
#define SUITE_ROWS SUITE_TENSOR_ROWS
#include SUITE_DEFINE_KERNEL

void check_tensor() {
  check_on_every_sm(tensor_table, suite_run_tensors);
}

}  // namespace suite::instructions
