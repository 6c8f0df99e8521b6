// Whether code for a list of architectures is meant to run on this GPU.
#pragma once

#include <cstdlib>

#include "cuda/device.cuh"

#ifdef SUITE_HIP
#define SUITE_ARCHITECTURES_VARIABLE "CMAKE_HIP_ARCHITECTURES"
#else
#define SUITE_ARCHITECTURES_VARIABLE "CMAKE_CUDA_ARCHITECTURES"
#endif

namespace suite {

enum class CodeForm { machine, ptx };

// Such as 90 for sm_90.
inline int gpu_architecture() {
  int major = 0;
  int minor = 0;
  CUDA_CALL(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device_ordinal()));
  CUDA_CALL(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device_ordinal()));
  return (major * 10) + minor;
}

// Judged from the list, such as "80 90a", and not from a failed launch: code that was asked for and is missing
// must fail its check.
inline bool suits_gpu(const char* list, CodeForm form) {
  const int gpu = gpu_architecture();
  int integrated = 0;  // such a GPU runs no other's machine code
  CUDA_CALL(cudaDeviceGetAttribute(&integrated, cudaDevAttrIntegrated, device_ordinal()));
  while (*list != '\0') {
    char* suffix = nullptr;
    const long built = std::strtol(list, &suffix, 10);
    const bool needs_same_gpu = *suffix == 'a' || (form == CodeForm::machine && integrated != 0);
    const bool needs_same_family = *suffix == 'f' || form == CodeForm::machine;
    if (built == gpu) return true;
    if (built < gpu && !needs_same_gpu && (!needs_same_family || built / 10 == gpu / 10)) return true;
    list = *suffix == '\0' ? suffix : suffix + 1;
  }
  return false;
}

}  // namespace suite
