// The GPU's runtime. The suite is written in CUDA's names, which under HIP stand for HIP's functions and types.
// The headers of other libraries must come before this one, since they mean CUDA's own.
#pragma once

#ifndef SUITE_HIP
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>

#define cudaDeviceCanAccessPeer hipDeviceCanAccessPeer
#define cudaDeviceDisablePeerAccess hipDeviceDisablePeerAccess
#define cudaDeviceEnablePeerAccess hipDeviceEnablePeerAccess
#define cudaDeviceGetAttribute hipDeviceGetAttribute
#define cudaDeviceSynchronize hipDeviceSynchronize
#define cudaDriverGetVersion hipDriverGetVersion
#define cudaEventCreate hipEventCreate
#define cudaEventDestroy hipEventDestroy
#define cudaEventElapsedTime hipEventElapsedTime
#define cudaEventRecord hipEventRecord
#define cudaFree hipFree
#define cudaFreeHost hipHostFree
#define cudaFuncGetAttributes(attributes, kernel) hipFuncGetAttributes(attributes, (const void*)(kernel))
#define cudaFuncSetAttribute(kernel, which, value) hipFuncSetAttribute((const void*)(kernel), which, value)
#define cudaGetDeviceCount hipGetDeviceCount
#define cudaGraphDestroy hipGraphDestroy
#define cudaGraphExecDestroy hipGraphExecDestroy
#define cudaGraphInstantiateWithFlags hipGraphInstantiateWithFlags
#define cudaGraphLaunch hipGraphLaunch
#define cudaMalloc hipMalloc
#define cudaMallocHost(pointer, bytes) hipHostMalloc(pointer, bytes, hipHostMallocDefault)
#define cudaMallocPitch hipMallocPitch
#define cudaMemGetInfo hipMemGetInfo
#define cudaMemcpy hipMemcpy
#define cudaMemcpy2D hipMemcpy2D
#define cudaMemcpyAsync hipMemcpyAsync
#define cudaMemcpyPeer hipMemcpyPeer
#define cudaMemset hipMemset
#define cudaMemsetAsync hipMemsetAsync
#define cudaRuntimeGetVersion hipRuntimeGetVersion
#define cudaSetDevice hipSetDevice
#define cudaStreamBeginCapture hipStreamBeginCapture
#define cudaStreamCreateWithFlags hipStreamCreateWithFlags
#define cudaStreamDestroy hipStreamDestroy
#define cudaStreamEndCapture hipStreamEndCapture
#define cudaStreamSynchronize hipStreamSynchronize
#define cudaStreamWaitEvent hipStreamWaitEvent

#define cudaDeviceAttr hipDeviceAttribute_t
#define cudaDevAttrComputeCapabilityMajor hipDeviceAttributeComputeCapabilityMajor
#define cudaDevAttrComputeCapabilityMinor hipDeviceAttributeComputeCapabilityMinor
#define cudaDevAttrGlobalMemoryBusWidth hipDeviceAttributeMemoryBusWidth
#define cudaDevAttrIntegrated hipDeviceAttributeIntegrated
#define cudaDevAttrL2CacheSize hipDeviceAttributeL2CacheSize
#define cudaDevAttrMemoryClockRate hipDeviceAttributeMemoryClockRate
#define cudaDevAttrMultiProcessorCount hipDeviceAttributeMultiprocessorCount

#define cudaError_t hipError_t
#define cudaErrorMemoryAllocation hipErrorOutOfMemory
#define cudaSuccess hipSuccess

#ifdef SUITE_AMD
#define cudaGetLastError hipGetLastError

// On NVIDIA, HIP's names for these are aliases of CUDA's.
#define CUDARTAPI
#define cudaEvent_t hipEvent_t
#define cudaGraph_t hipGraph_t
#define cudaGraphExec_t hipGraphExec_t
#define cudaMemcpyDeviceToDevice hipMemcpyDeviceToDevice
#define cudaMemcpyDeviceToHost hipMemcpyDeviceToHost
#define cudaMemcpyHostToDevice hipMemcpyHostToDevice
#define cudaMemcpyKind hipMemcpyKind
#define cudaStream_t hipStream_t
#define cudaStreamCaptureModeRelaxed hipStreamCaptureModeRelaxed
#define cudaStreamNonBlocking hipStreamNonBlocking
#else
#define cudaGetLastError ::suite::take_last_error

// hipDeviceGetAttribute calls this for an attribute that the suite never asks for. Linking the driver for it would
// keep the programs from starting on a machine that only builds.
extern "C" __attribute__((weak)) CUresult cuDeviceGetAttribute(int*, CUdevice_attribute, CUdevice);
#endif
#endif

namespace suite {

// native_error() gives a status as the GPU's vendor numbers it. Call cudaGetLastError() first.
#if defined(SUITE_HIP) && !defined(SUITE_AMD)
// HIP has one number for all of CUDA's errors that it does not know, so CUDA's own is noted before it is cleared.
inline cudaError last_native_error{};

inline hipError_t take_last_error() {
  if (const cudaError pending = cudaPeekAtLastError()) last_native_error = pending;
  return hipGetLastError();
}

inline cudaError native_error(hipError_t status) {
  return hipCUDAErrorTohipError(last_native_error) == status ? last_native_error : hipErrorToCudaError(status);
}

inline cudaError native_error(cudaError status) {
  return status;
}
#else
inline cudaError_t native_error(cudaError_t status) {
  return status;
}
#endif

template <typename Status>
const char* native_error_text(Status status) {
#ifdef SUITE_AMD
  return hipGetErrorString(status);
#else
  return cudaGetErrorString(native_error(status));
#endif
}

// Shuffles among 32 lanes, which must all take part. An AMD wavefront of 64 holds two such groups.
// clang-format off
#ifdef SUITE_AMD
template <typename T> __device__ T shuffle(T value, int lane) { return __shfl(value, lane, 32); }
template <typename T> __device__ T shuffle_down(T value, unsigned by) { return __shfl_down(value, by, 32); }
template <typename T> __device__ T shuffle_xor(T value, int bits) { return __shfl_xor(value, bits, 32); }
#else
template <typename T> __device__ T shuffle(T value, int lane) { return __shfl_sync(~0U, value, lane); }
template <typename T> __device__ T shuffle_down(T value, unsigned by) { return __shfl_down_sync(~0U, value, by); }
template <typename T> __device__ T shuffle_xor(T value, int bits) { return __shfl_xor_sync(~0U, value, bits); }
#endif
// clang-format on

}  // namespace suite
