// The table of the quick level's checks of the GPU, and the two that run on the host.

#include <cstdlib>

#include "cuda/device.cuh"
#include "cuda/kernels.h"
#include "harness/compiler_identity.h"
#include "instructions/checks.h"

// The device's pass must be able to read the standard library too. See filesystem.cu.
#ifdef SUITE_DEVICE_PASS
#include "harness/filesystem_exercise.h"
#endif

namespace suite {
namespace {

// Before CUDA 12, and on Windows from 13, the runtime needs a driver even to give its version. A machine that only
// builds has none.
void describe_runtime(const char* key) {
  int version = 0;
  if (cudaRuntimeGetVersion(&version) == cudaSuccess) {
    observe(key, "%d", version);
  } else {
    observe(key, "unknown");
  }
}

void describe_toolkit() {
#ifdef __NVCC__
  observe("nvcc", "%d.%d.%d", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, __CUDACC_VER_BUILD__);
#else
  observe("clang", "%s", SUITE_CLANG);
#endif
#ifdef SUITE_HIP
  observe("hip-headers", "%d.%d", HIP_VERSION_MAJOR, HIP_VERSION_MINOR);
#endif
#ifdef SUITE_AMD
  describe_runtime("hip-runtime");
#else
  observe("cuda-headers", "%d", CUDART_VERSION);
  describe_runtime("cuda-runtime");
#endif
  observe("cuda-host-compiler", "%s", SUITE_COMPILER);
  observe("cuda-host-library", "%s", SUITE_STANDARD_LIBRARY);
  observe("cuda-standard", "%ld", static_cast<long>(SUITE_STANDARD));
}

#ifdef SUITE_AMD
void skip_ptx() {
  skip("it is written in PTX, which only NVIDIA's GPUs run");
}
#define IN_PTX(check) skip_ptx
#else
#define IN_PTX(check) on_device<instructions::check>
#endif

}  // namespace

const Check* checks() {
#if !defined(_WIN32) && !defined(SUITE_AMD)
  // These checks use one stream. Setting up the driver's other queues to the GPU would be a quarter of their time.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
#endif
  static const Check table[] = {
      {"start-cuda", Place::host, describe_toolkit},
      {"filesystem-cuda", Place::host, check_filesystem},
      {"launch", Place::gpu, on_device<check_launch>},
      {"instructions-float", Place::gpu, IN_PTX(check_float)},
      {"instructions-conversion", Place::gpu, IN_PTX(check_conversion)},
      {"instructions-integer", Place::gpu, IN_PTX(check_integer)},
      {"instructions-load", Place::gpu, IN_PTX(check_load)},
      {"instructions-store", Place::gpu, IN_PTX(check_store)},
      {"instructions-atomic", Place::gpu, IN_PTX(check_atomic)},
      {"instructions-warp", Place::gpu, IN_PTX(check_warp)},
      {"instructions-tensor", Place::gpu, IN_PTX(check_tensor)},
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
