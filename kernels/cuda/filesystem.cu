// Only the host's pass reads <filesystem> here. checks.cu gives it to the device's pass, at the same time.

#include "cuda/kernels.h"
#include "harness/check.h"

#ifndef SUITE_DEVICE_PASS
#include "harness/filesystem_exercise.h"

void suite::check_filesystem() {
  exercise_filesystem();
}
#endif
