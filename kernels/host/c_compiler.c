#include "harness/compiler_identity.h"

const char* suite_c_compiler(void);

const char* suite_c_compiler(void) {
  return SUITE_COMPILER;
}
