// Links a library that comes with the driver. It is never run: a machine that only builds has no driver.

#ifdef SUITE_NVML
#include <nvml.h>
int main() {
  return nvmlInit();
}
#else
#include <cuda.h>
int main() {
  return cuInit(0);
}
#endif
