// The checks of a program that holds only C and C++.

#include "harness/check.h"
#include "harness/compiler_identity.h"
#include "harness/filesystem_exercise.h"

extern "C" const char* suite_c_compiler();

namespace suite {
namespace {

void describe_compilers() {
  observe("c-compiler", "%s", suite_c_compiler());
  observe("cxx-compiler", "%s", SUITE_COMPILER);
  observe("cxx-library", "%s", SUITE_STANDARD_LIBRARY);
  observe("cxx-standard", "%ld", static_cast<long>(SUITE_STANDARD));
}

}  // namespace

const Check* checks() {
  static const Check table[] = {
      {"start-cxx", Place::host, describe_compilers},
      {"filesystem-cxx", Place::host, exercise_filesystem},
      {},
  };
  return table;
}

}  // namespace suite
