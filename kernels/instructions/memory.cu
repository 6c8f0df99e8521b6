#include "instructions/checks.h"
#include "instructions/every_sm.cuh"

namespace suite::instructions {

#define SUITE_KERNEL suite_run_loads
#define SUITE_ROWS SUITE_LOAD_ROWS
#include SUITE_DEFINE_KERNEL

void check_load() {
  check_on_every_sm(load_table, suite_run_loads);
}

#define SUITE_KERNEL suite_run_stores
#define SUITE_ROWS SUITE_STORE_ROWS
#include SUITE_DEFINE_KERNEL

void check_store() {
  check_on_every_sm(store_table, suite_run_stores);
}

#define SUITE_KERNEL suite_run_atomics
#define SUITE_ROWS SUITE_ATOMIC_ROWS
#include SUITE_DEFINE_KERNEL

void check_atomic() {
  check_on_every_sm(atomic_table, suite_run_atomics);
}

}  // namespace suite::instructions
