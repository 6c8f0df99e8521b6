// The table of CUDA checks, and the two that run on the host.

#include <cstdlib>

#include "cuda/device.cuh"
#include "cuda/kernels.h"
#include "harness/compiler_identity.h"
#include "instructions/checks.h"

// The device's pass must be able to read the standard library too. See filesystem.cu.
#ifdef __CUDA_ARCH__
#include "harness/filesystem_exercise.h"
#endif

namespace suite {
namespace {

// Before CUDA 12, and on Windows from 13, the runtime needs a driver even to give its version. A machine that only
// builds has none.
void describe_runtime() {
  int version = 0;
  if (cudaRuntimeGetVersion(&version) == cudaSuccess) {
    observe("cuda-runtime", "%d", version);
  } else {
    observe("cuda-runtime", "unknown");
  }
}

void describe_toolkit() {
  observe("nvcc", "%d.%d.%d", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, __CUDACC_VER_BUILD__);
  observe("cuda-headers", "%d", CUDART_VERSION);
  describe_runtime();
  observe("cuda-host-compiler", "%s", SUITE_COMPILER);
  observe("cuda-host-library", "%s", SUITE_STANDARD_LIBRARY);
  observe("cuda-standard", "%ld", static_cast<long>(SUITE_STANDARD));
}

}  // namespace

const Check* checks() {
#ifndef _WIN32
  // These checks use one stream. Setting up the driver's other queues to the GPU would be a quarter of their time.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
#endif
  static const Check table[] = {
      {"start-cuda", Place::host, describe_toolkit},
      {"filesystem-cuda", Place::host, check_filesystem},
      {"launch", Place::gpu, on_device<check_launch>},
      {"instructions-float", Place::gpu, on_device<instructions::check_float>},
      {"instructions-conversion", Place::gpu, on_device<instructions::check_conversion>},
      {"instructions-integer", Place::gpu, on_device<instructions::check_integer>},
      {"instructions-load", Place::gpu, on_device<instructions::check_load>},
      {"instructions-store", Place::gpu, on_device<instructions::check_store>},
      {"instructions-atomic", Place::gpu, on_device<instructions::check_atomic>},
      {"instructions-warp", Place::gpu, on_device<instructions::check_warp>},
      {"instructions-tensor", Place::gpu, on_device<instructions::check_tensor>},
      {"instructions-cxx", Place::gpu, on_device<instructions::check_cxx>},
      {"memcpy-to-device", Place::gpu, on_device<check_memcpy_to_device>},
      {"memcpy-to-host", Place::gpu, on_device<check_memcpy_to_host>},
      {"memcpy-on-device", Place::gpu, on_device<check_memcpy_on_device>},
      {"saxpy", Place::gpu, on_device<check_saxpy>},
      {"reduce-atomic", Place::gpu, on_device<check_reduce_atomic>},
      {"matmul-shared", Place::gpu, on_device<check_matmul_shared>},
      {"fp16", Place::gpu, on_device<check_fp16>},
      {"device-link", Place::gpu, on_device<check_device_link>},
      {},
  };
  return table;
}

}  // namespace suite
