// Stands in for both libcuda.so.1 and libnvidia-ml.so.1. It lists one H100, and can run nothing.
//
//   STAND_IN_DRIVER       what cuInit does: "hang", "crash", or the number that it returns
//   STAND_IN_DRIVER_CUDA  the CUDA version that it implements, such as 11080
//   STAND_IN_DRIVER_PIDS  a file in which cuInit notes its process
//   STAND_IN_DRIVER_JOB   a file: while it exists, a job is using the GPU

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char name[] = "Stand-in H100";
static const unsigned long long memory = 80ULL << 30;

static const char* setting(const char* variable, const char* otherwise) {
  return getenv(variable) ? getenv(variable) : otherwise;
}

int cuInit(unsigned flags) {
  FILE* pids = fopen(setting("STAND_IN_DRIVER_PIDS", "/dev/null"), "a");
  fprintf(pids, "%d\n", getpid());
  fclose(pids);
  const char* behaviour = setting("STAND_IN_DRIVER", "0");
  if (strcmp(behaviour, "hang") == 0) sleep(300);
  if (strcmp(behaviour, "crash") == 0) raise(SIGSEGV);
  return atoi(behaviour);
}

int cuDriverGetVersion(int* version) {
  *version = atoi(setting("STAND_IN_DRIVER_CUDA", "13000"));
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = 1;
  return 0;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return 0;
}

int cuDeviceGetName(char* text, int size, int device) {
  snprintf(text, size, "%s", name);
  return 0;
}

int cuDeviceGetUuid(unsigned char* bytes, int device) {
  memset(bytes, 0x11, 16);
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  const int capability_major = 75;
  *value = attribute == capability_major ? 9 : 0;
  return 0;
}

int cuDeviceTotalMem_v2(size_t* bytes, int device) {
  *bytes = memory;
  return 0;
}

int nvmlInit_v2(void) {
  return 0;
}

int nvmlSystemGetDriverVersion(char* text, unsigned size) {
  snprintf(text, size, "580.1");
  return 0;
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = 1;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const void** device) {
  *device = name;
  return 0;
}

int nvmlDeviceGetName(void* device, char* text, unsigned size) {
  snprintf(text, size, "%s", name);
  return 0;
}

int nvmlDeviceGetUUID(void* device, char* text, unsigned size) {
  snprintf(text, size, "GPU-11111111-1111-1111-1111-111111111111");
  return 0;
}

int nvmlDeviceGetCudaComputeCapability(void* device, int* major, int* minor) {
  *major = 9;
  *minor = 0;
  return 0;
}

int nvmlDeviceGetMemoryInfo(void* device, unsigned long long* total_free_used) {
  total_free_used[0] = memory;
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* device, unsigned* count, void* processes) {
  const int insufficient_size = 7;
  *count = access(setting("STAND_IN_DRIVER_JOB", ""), F_OK) == 0;
  return *count == 0 ? 0 : insufficient_size;
}
