#include "instructions/checks.h"
#include "instructions/every_sm.cuh"

namespace suite::instructions {

#define SUITE_KERNEL suite_run_floats
#define SUITE_ROWS SUITE_FLOAT_ROWS
#include SUITE_DEFINE_KERNEL

void check_float() {
  check_on_every_sm(float_table, suite_run_floats);
}

}  // namespace suite::instructions
