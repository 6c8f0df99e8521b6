// Loads one library, chosen by a macro, and asks it for its version, which needs no GPU.

#include "harness/check.h"
#include "libraries/gpu_check.h"
#include "libraries/loaded_file.h"

namespace {

// The header's version and the library's, in the library's own encoding, and a function that the library defines.
struct Versions {
  long header;
  long library;
  const char* symbol;
};

[[maybe_unused]] void require(int status) {
  if (status != 0) suite::fail("the library's version query gave status %d", status);
}

}  // namespace

#if defined(SUITE_CUBLAS) || defined(SUITE_CUFFT) || defined(SUITE_CURAND) || defined(SUITE_CUSPARSE) || \
    defined(SUITE_CUSOLVER)
#include <library_types.h>

template <typename GetProperty>
static long major_and_minor(GetProperty get_property) {
  int major = 0;
  int minor = 0;
  require(get_property(MAJOR_VERSION, &major));
  require(get_property(MINOR_VERSION, &minor));
  return (major * 100L) + minor;
}
#endif

#if defined(SUITE_CUBLAS)
#include <cublas_v2.h>
static Versions versions() {
  return {(CUBLAS_VER_MAJOR * 100) + CUBLAS_VER_MINOR, major_and_minor(cublasGetProperty), "cublasGetProperty"};
}
#elif defined(SUITE_CUFFT)
#include <cufft.h>
static Versions versions() {
  return {(CUFFT_VER_MAJOR * 100) + CUFFT_VER_MINOR, major_and_minor(cufftGetProperty), "cufftGetProperty"};
}
#elif defined(SUITE_CURAND)
#include <curand.h>
static Versions versions() {
  return {(CURAND_VER_MAJOR * 100) + CURAND_VER_MINOR, major_and_minor(curandGetProperty), "curandGetProperty"};
}
#elif defined(SUITE_CUSPARSE)
#include <cusparse.h>
static Versions versions() {
  return {(CUSPARSE_VER_MAJOR * 100) + CUSPARSE_VER_MINOR, major_and_minor(cusparseGetProperty), "cusparseGetProperty"};
}
#elif defined(SUITE_CUSOLVER)
#include <cusolver_common.h>
static Versions versions() {
  return {(CUSOLVER_VER_MAJOR * 100) + CUSOLVER_VER_MINOR, major_and_minor(cusolverGetProperty), "cusolverGetProperty"};
}
#elif defined(SUITE_NVRTC)
#include <cuda_runtime_api.h>
#include <nvrtc.h>
static Versions versions() {
  int major = 0;
  int minor = 0;
  require(nvrtcVersion(&major, &minor));
  return {CUDART_VERSION, (major * 1000L) + (minor * 10L), "nvrtcVersion"};
}
#elif defined(SUITE_CUPTI)
#include <cupti_version.h>
static Versions versions() {
  uint32_t version = 0;
  require(cuptiGetVersion(&version));
  return {CUPTI_API_VERSION, version, "cuptiGetVersion"};
}
#elif defined(SUITE_CUDNN)
#include <cudnn.h>
static Versions versions() {
  suite::observe("cudnn-built-for", "%zu", cudnnGetCudartVersion() / 1000);
  return {CUDNN_VERSION, static_cast<long>(cudnnGetVersion()), "cudnnGetVersion"};
}
#elif defined(SUITE_NCCL)
#include <nccl.h>
static Versions versions() {
  int version = 0;
  require(ncclGetVersion(&version));
  return {NCCL_VERSION_CODE, version, "ncclGetVersion"};
}
#elif defined(SUITE_TENSORRT)
#include <NvInferRuntime.h>
static Versions versions() {
  return {NV_TENSORRT_VERSION, getInferLibVersion(), "getInferLibVersion"};
}
#elif defined(SUITE_ONEDNN)
#include <dnnl.h>
static Versions versions() {
  const dnnl_version_t* version = dnnl_version();
  return {(DNNL_VERSION_MAJOR * 100) + DNNL_VERSION_MINOR, (version->major * 100L) + version->minor, "dnnl_version"};
}
#endif

namespace suite {
namespace {

void load_library() {
  const Versions found = versions();
  const char* file = file_that_defines(found.symbol);
  if (file == nullptr) fail("%s is in no shared library", found.symbol);
  observe(SUITE_LIBRARY "-file", "%s", file);
  if (found.header != found.library) {
    fail("the header is of version %ld, but %s is of version %ld", found.header, file, found.library);
  }
}

}  // namespace

const Check* checks() {
  static const Check table[] = {
      {"load-" SUITE_LIBRARY, Place::host, load_library},
#if defined(SUITE_GPU_CHECK) && defined(SUITE_NCCL)
      {SUITE_LIBRARY, Place::gpu, check_library_on_gpu, Schedule::alone},  // it uses every GPU
#elif defined(SUITE_GPU_CHECK)
      {SUITE_LIBRARY, Place::gpu, check_library_on_gpu},
#endif
      {},
  };
  return table;
}

}  // namespace suite
