// NVRTC: compiles a kernel for this GPU, then loads and runs it.

#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>

#include "cuda/device.cuh"
#include "libraries/gpu_check.h"

#define NVRTC_CALL(call) require_status((call), #call)

namespace suite {
namespace {

// Through the runtime, so that the program need not be linked with the driver.
#define DRIVER_CALL(function, ...) call_driver<decltype(&function)>(#function, __VA_ARGS__)

constexpr char source[] = R"(
extern "C" __global__ void square_and_add(const float* x, float* y, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] = fmaf(x[i], x[i], 0.5f);
})";

void require_status(nvrtcResult status, const char* call) {
  if (status == NVRTC_ERROR_OUT_OF_MEMORY) require_success(cudaErrorMemoryAllocation, call);
  if (status != NVRTC_SUCCESS) fail("%s from %s", nvrtcGetErrorString(status), call);
}

template <typename Function, typename... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  void* function = nullptr;
#if CUDART_VERSION >= 13000
  CUDA_CALL(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault));
#else
  CUDA_CALL(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault));
#endif
  if (function == nullptr) require_success(cudaErrorCallRequiresNewerDriver, name);
  // The driver and the runtime number their errors alike.
  require_success(static_cast<cudaError>(reinterpret_cast<Function>(function)(arguments...)), name);
}

int gpu_architecture() {
  int major = 0;
  int minor = 0;
  CUDA_CALL(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device_ordinal()));
  CUDA_CALL(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device_ordinal()));
  return (major * 10) + minor;
}

int newest_known_architecture(int limit) {
  int count = 0;
  NVRTC_CALL(nvrtcGetNumSupportedArchs(&count));
  HostArray<int> known(count);
  NVRTC_CALL(nvrtcGetSupportedArchs(known.data()));
  int newest = 0;
  for (int i = 0; i < count; ++i) {
    if (known[i] <= limit && known[i] > newest) newest = known[i];
  }
  if (newest == 0) fail("this NVRTC compiles for nothing as old as sm_%d", limit);
  return newest;
}

// Machine code where NVRTC knows this GPU, else PTX for the driver to finish.
HostArray<char> compile() {
  const int gpu = gpu_architecture();
  const int target = newest_known_architecture(gpu);
  const bool native = target == gpu;
  char option[64];
  std::snprintf(option, sizeof option, "--gpu-architecture=%s_%d", native ? "sm" : "compute", target);
  const char* const options[] = {option};

  nvrtcProgram program = nullptr;
  NVRTC_CALL(nvrtcCreateProgram(&program, source, "square_and_add.cu", 0, nullptr, nullptr));
  const nvrtcResult status = nvrtcCompileProgram(program, 1, options);
  std::size_t size = 0;
  if (status != NVRTC_SUCCESS && status != NVRTC_ERROR_OUT_OF_MEMORY) {
    NVRTC_CALL(nvrtcGetProgramLogSize(program, &size));
    HostArray<char> log(size + 1);
    NVRTC_CALL(nvrtcGetProgramLog(program, log.data()));
    fail("%s with %s: %s", nvrtcGetErrorString(status), option, log.data());
  }
  require_status(status, "nvrtcCompileProgram");
  NVRTC_CALL(native ? nvrtcGetCUBINSize(program, &size) : nvrtcGetPTXSize(program, &size));
  HostArray<char> image(size);
  NVRTC_CALL(native ? nvrtcGetCUBIN(program, image.data()) : nvrtcGetPTX(program, image.data()));
  NVRTC_CALL(nvrtcDestroyProgram(&program));
  return image;
}

void compile_and_run() {
  unsigned count = 1021;
  const auto x = seeded<float>(count, 9, -1, 1);
  const DeviceArray<float> input(x);  // this also makes the context that the driver's calls need
  const DeviceArray<float> output(count);
  const HostArray<char> image = compile();

  CUmodule loaded = nullptr;
  CUfunction kernel = nullptr;
  DRIVER_CALL(cuModuleLoadData, &loaded, image.data());
  DRIVER_CALL(cuModuleGetFunction, &kernel, loaded, "square_and_add");
  float* from = input.data();
  float* to = output.data();
  void* arguments[] = {&from, &to, &count};
  DRIVER_CALL(cuLaunchKernel, kernel, blocks_for(count), 1U, 1U, block_size, 1U, 1U, 0U, nullptr, arguments, nullptr);
  await_kernel();
  DRIVER_CALL(cuModuleUnload, loaded);

  // One rounding, of a result under 2.
  expect_each(output.download(), 0x1p-24, [&](std::size_t i) { return (static_cast<double>(x[i]) * x[i]) + 0.5; });
}

}  // namespace

void check_library_on_gpu() {
  on_device<compile_and_run>();
}

}  // namespace suite
