#include "instructions/checks.h"
#include "instructions/every_sm.cuh"

namespace suite::instructions {

#define SUITE_KERNEL suite_run_conversions
#define SUITE_ROWS SUITE_CONVERSION_ROWS
#include SUITE_DEFINE_KERNEL

void check_conversion() {
  check_on_every_sm(conversion_table, suite_run_conversions);
}

#define SUITE_KERNEL suite_run_integers
#define SUITE_ROWS SUITE_INTEGER_ROWS
#include SUITE_DEFINE_KERNEL

void check_integer() {
  check_on_every_sm(integer_table, suite_run_integers);
}

}  // namespace suite::instructions
