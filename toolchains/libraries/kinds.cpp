#include "toolchains/base/lists.h"
#include "toolchains/model/library.h"

namespace kitprobe {
namespace {

// A new row needs its twin in kernels/libraries/load.cpp.
// clang-format off
constexpr std::array<LibraryKind, 10> kinds{{
    {"cublas", "cublas", "cublas_api.h", {"CUBLAS_VER_MAJOR", "CUBLAS_VER_MINOR", "CUBLAS_VER_PATCH"}},
    {"cufft", "cufft", "cufft.h", {"CUFFT_VER_MAJOR", "CUFFT_VER_MINOR", "CUFFT_VER_PATCH"}},
    {"curand", "curand", "curand.h", {"CURAND_VER_MAJOR", "CURAND_VER_MINOR", "CURAND_VER_PATCH"}},
    {"cusparse", "cusparse", "cusparse.h", {"CUSPARSE_VER_MAJOR", "CUSPARSE_VER_MINOR", "CUSPARSE_VER_PATCH"}},
    {"cusolver", "cusolver", "cusolver_common.h", {"CUSOLVER_VER_MAJOR", "CUSOLVER_VER_MINOR", "CUSOLVER_VER_PATCH"}},
    {"nvrtc", "nvrtc", "nvrtc.h", {}},
    {"cudnn", "cudnn", "cudnn_version*.h", {"CUDNN_MAJOR", "CUDNN_MINOR", "CUDNN_PATCHLEVEL"},
     "CUDNN", "libcudnn_ops*", "compilation tools, release "},
    {"nccl", "nccl", "nccl.h", {"NCCL_MAJOR", "NCCL_MINOR", "NCCL_PATCH"},
     "NCCL", "libnccl.so*", "+cuda"},
    {"tensorrt", "nvinfer", "NvInferVersion.h", {"NV_TENSORRT_MAJOR", "NV_TENSORRT_MINOR", "NV_TENSORRT_PATCH"},
     "TENSORRT", "libnvinfer_plugin.so*", "compilation tools, release "},
    {"onednn", "dnnl", "oneapi/dnnl/dnnl_version.h", {"DNNL_VERSION_MAJOR", "DNNL_VERSION_MINOR", "DNNL_VERSION_PATCH"},
     "DNNL"},
}};
// clang-format on

}  // namespace

std::span<const LibraryKind> library_kinds() {
  return kinds;
}

const LibraryKind* find_library_kind(std::string_view name) {
  return first_where(kinds, [&](const LibraryKind& kind) { return kind.name == name; });
}

}  // namespace kitprobe
