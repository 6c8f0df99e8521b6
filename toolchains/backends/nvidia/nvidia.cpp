#include "toolchains/backends/nvidia/nvidia.h"

#include "toolchains/backends/nvidia/driver.h"
#include "toolchains/model/advice.h"

namespace kitprobe::nvidia {
namespace {

// clang-format off
std::vector<LibraryKind> libraries() {
  const auto from_nvidia = [](std::string_view apt, std::string_view rpm, std::string_view pacman, std::string_view conda) {
    return Package{{apt, rpm, rpm, pacman, conda}, "NVIDIA"};
  };
  return {
      {"cublas", "cublas", from_nvidia("libcublas-dev-#", "libcublas-devel-#", "cuda", "libcublas-dev"),
       "cublas_api.h", {"CUBLAS_VER_MAJOR", "CUBLAS_VER_MINOR", "CUBLAS_VER_PATCH"}},
      {"cufft", "cufft", from_nvidia("libcufft-dev-#", "libcufft-devel-#", "cuda", "libcufft-dev"),
       "cufft.h", {"CUFFT_VER_MAJOR", "CUFFT_VER_MINOR", "CUFFT_VER_PATCH"}},
      {"curand", "curand", from_nvidia("libcurand-dev-#", "libcurand-devel-#", "cuda", "libcurand-dev"),
       "curand.h", {"CURAND_VER_MAJOR", "CURAND_VER_MINOR", "CURAND_VER_PATCH"}},
      {"cusparse", "cusparse", from_nvidia("libcusparse-dev-#", "libcusparse-devel-#", "cuda", "libcusparse-dev"),
       "cusparse.h", {"CUSPARSE_VER_MAJOR", "CUSPARSE_VER_MINOR", "CUSPARSE_VER_PATCH"}},
      {"cusolver", "cusolver", from_nvidia("libcusolver-dev-#", "libcusolver-devel-#", "cuda", "libcusolver-dev"),
       "cusolver_common.h", {"CUSOLVER_VER_MAJOR", "CUSOLVER_VER_MINOR", "CUSOLVER_VER_PATCH"}},
      {"nvrtc", "nvrtc", from_nvidia("cuda-nvrtc-dev-#", "cuda-nvrtc-devel-#", "cuda", "cuda-nvrtc-dev"), "nvrtc.h", {}},
      {.name = "cupti", .file_stem = "cupti", .package = from_nvidia("cuda-cupti-dev-#", "cuda-cupti-#", "cuda", "cuda-cupti-dev"),
       .header = "cupti_version.h", .own_dir = "extras/CUPTI"},
      {.name = "nvml", .file_stem = "nvidia-ml", .package = from_nvidia("cuda-nvml-dev-#", "cuda-nvml-devel-#", "cuda", "cuda-nvml-dev"),
       .header = "nvml.h", .is_stub = true},
      {.name = "cuda_driver", .file_stem = "cuda", .package = from_nvidia("cuda-driver-dev-#", "cuda-driver-devel-#", "cuda", "cuda-driver-dev"),
       .header = "cuda.h", .is_stub = true},
      {"cudnn", "cudnn", from_nvidia("libcudnn9-dev-cuda-@", "libcudnn9-devel-cuda-@", "cudnn", "cudnn"),
       "cudnn_version*.h", {"CUDNN_MAJOR", "CUDNN_MINOR", "CUDNN_PATCHLEVEL"},
       "CUDNN", "libcudnn_ops*", "compilation tools, release ", Code::library_missing, Code::cudnn_version_mix},
      {"nccl", "nccl", from_nvidia("libnccl-dev", "libnccl-devel", "nccl", "nccl"),
       "nccl.h", {"NCCL_MAJOR", "NCCL_MINOR", "NCCL_PATCH"}, "NCCL", "libnccl.so*", "+cuda"},
      {"tensorrt", "nvinfer", from_nvidia("libnvinfer-dev", "libnvinfer-devel", "", ""),
       "NvInferVersion.h", {"NV_TENSORRT_MAJOR", "NV_TENSORRT_MINOR", "NV_TENSORRT_PATCH"},
       "TENSORRT", "libnvinfer_plugin.so*", "compilation tools, release ", Code::tensorrt_missing},
  };
}
// clang-format on

VendorPlaces places() {
  return {.programs = {{"", "usr/local/cuda*", "/usr/local"},
                       {"", "usr/lib/cuda*", "system"},
                       {"", "opt/nvidia/cuda*", "/opt"},
                       {"", "opt/cuda/*", "/opt"},
                       {"", "opt/nvidia/hpc_sdk/*/*/cuda/*", "HPC SDK"},
                       {"NVHPC_ROOT", "cuda/*", "HPC SDK"},
                       {"EBROOTCUDA", "", "modules"}},
          .libraries = {{"", "usr/local/TensorRT*"}, {"", "TensorRT*"}, {"ProgramFiles", "NVIDIA/CUDNN/*"}},
          .under_search_dir = {"cuda/*", "*/*/cuda/*"},
          .package = "cuda",
          .wheel_package = "nvidia",
          .under_wheels = "cu*"};
}

// Each of these broke a real build.
std::vector<PathHazard> path_hazards() {
  return {{":", PathHazard::toolkit, "nvcc finds its own programs through PATH"},
          {"$`", PathHazard::all, "nvcc hands its paths to a shell in double quotes"},
          {",", PathHazard::dir, "nvcc splits an include directory at it"},
          {"'", PathHazard::dir, "nvcc misreads an include directory that has one"},
          {"=", PathHazard::compiler, "CMake then cannot find the host compiler in nvcc's output"}};
}

Finding why_no_toolkit(const Inventory& inventory, const Vendor& nvidia) {
  return {
      Code::toolkit_missing, "No CUDA toolkit was found.", "",
      "A driver or a runtime image has no nvcc. Install a toolkit" + with_package(inventory, nvidia.toolkit_package)};
}

Strings sample_flags(const Kit& kit, const Toolkit& toolkit) {
  return {"-ccbin", kit.compiler.cxx.text(), "-L" + toolkit.library_dir.text()};
}

constexpr InstallRules install_rules{
    "These packages include NVIDIA's software, which is not open source. To install and use it is to accept NVIDIA's "
    "licence, which is in each package and at https://docs.nvidia.com/cuda/eula/",
    released_toolkits,
    toolkit_packages,
    library_packages,
    check_driver,
    driver_advice};

}  // namespace

const Vendor& vendor() {
  static const Vendor nvidia{
      .name = "nvidia",
      .title = "NVIDIA",
      .product = "CUDA",
      .places = places(),
      .default_roots = {"/usr/local/cuda", "/opt/cuda"},
      .toolkit_package = {{"cuda-toolkit", "cuda-toolkit", "cuda-toolkit", "cuda", "cuda-toolkit"}, "NVIDIA"},
      .libraries = libraries(),
      .find_toolkits = find_toolkits,
      .is_named_by = is_named_by,
      .releases_with_compiler = releases_with_compiler,
      .unsupported_libcs = {Libc::musl, Libc::macos},
      .build_variable_prefixes = {"CUDA", "NVCC", "CUDNN", "NCCL", "TENSORRT", "CICC"},
      .cmake_package = "CUDAToolkit",
      .runtime_header = "cuda_runtime",
      .runtime_library = "cudart",
      .api = "cuda",
      .release_in = Version::from_cuda_number,
      .has_architecture = [](const Architecture& one) { return !one.is_gfx(); },
      .device_variables = {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"},
      .linux_driver_library = "libcuda.so.1",
      .windows_driver_library = "nvcuda.dll",
      .survey_gpus = survey_gpus,
      .query_driver = query_driver,
      .read_sensors = read_sensors,
      .query_sensors = query_sensors,
      .watch_events = watch_events,
      .print_events = print_events,
      .explain_error = explain_error,
      .read_driver_files = read_driver_files,
      .searched_files = {"nvcc", "nvcc.exe", "nvidia*.ko", "nv-fabricmanager"}};
  return nvidia;
}

const Backend& backend() {
  static const Backend nvcc{.name = "nvcc",
                            .id = "nvcc",
                            .vendor = &vendor(),
                            .kit_names = "cuda*",
                            .compiler_name = "nvcc",
                            .cmake_compiler_id = "NVIDIA",
                            .language = "CUDA",
                            .cross_toolkits = cross_toolkits,
                            .why_no_toolkit = why_no_toolkit,
                            .path_hazards = path_hazards(),
                            .default_architectures = default_architectures,
                            .architecture_set = architecture_set,
                            .check_architectures = check_architectures,
                            .check_kit = check_kit,
                            .cmake_features = cmake_features,
                            .legacy_toolkit_variables = {"CUDA_TOOLKIT_ROOT_DIR", "CUDA_NVCC_EXECUTABLE"},
                            .legacy_flags_variable = "CUDA_NVCC_FLAGS",
                            .host_compiler_flags = {"-ccbin", "--compiler-bindir"},
                            .host_compiler_variables = {"CUDAHOSTCXX", "NVCC_CCBIN"},
                            .architectures_variable = "CUDAARCHS",
                            .home_variables = {"CUDA_HOME", "CUDA_PATH"},
                            .settings = settings,
                            .clangd_settings = clangd_settings,
                            .forget_earlier_kit = forget_earlier_kit,
                            .read_trace = read_trace,
                            .architectures_in = architectures_in,
                            .default_build = default_build,
                            .cmake_model = cmake_model(),
                            .sample_source = "__global__ void kernel(float* x) { *x = sinf(*x); }\nint main() {}\n",
                            .sample_flags = sample_flags,
                            .host_flag_prefix = "-Xcompiler=",
                            .called_files = called_files,
                            .install = &install_rules};
  return nvcc;
}

}  // namespace kitprobe::nvidia
