// Fragments are short, since CMake wraps lines, quotation marks follow the locale, and compilers translate their text.

#include "probe/diagnose/symptoms.h"

#include <cctype>

#include "toolchains/base/lists.h"
#include "toolchains/base/text.h"

namespace kitprobe {
namespace {

using enum Code;
using enum Symptom::Weight;
using Table = std::vector<Symptom>;

bool contains_any(std::string_view line, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(line, part); });
}

// Whether the match is a whole name. A longer name that contains it would be the project's own.
bool is_whole_name(const SymptomMatch& at) {
  const auto is_of_name = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || contains("_-/", std::string_view(&letter, 1));
  };
  const std::string_view front = before(at.line, at.fragment);
  const std::string_view back = after(at.line, at.fragment).value_or("");
  return (front.empty() || !is_of_name(front.back())) &&
         (back.empty() || at.fragment.ends_with('/') || !is_of_name(back.front()));
}

// Whether the match follows a source location such as "main.cu:1:10: ", and so is not just in a list of files.
bool is_diagnostic(const SymptomMatch& at) {
  const std::string_view place = before(before(at.line, at.fragment), ": ");
  const std::size_t colon = place.rfind(':');
  return contains(at.line, "fatal error: ") || (colon != std::string_view::npos && parse_int(place.substr(colon + 1)));
}

bool names_a_standard(const SymptomMatch& at) {
  return contains_any(at.line, {"++14", "++17", "++20", "++23", "++26", "++2a", "++2b", "++2c"});
}

bool names_a_host_flag(const SymptomMatch& at) {
  return contains_any(at.line, {"'-f", "'-W", "'-m", "'-p", "'-O", "'-ggdb", "'-rdynamic", "'-stdlib"});
}

bool names_a_removed_member(const SymptomMatch& at) {
  return contains_any(at.line,
                      {"clockRate", "memoryClockRate", "computeMode", "deviceOverlap", "kernelExecTimeoutEnabled",
                       "cooperativeMultiDeviceLaunch", "maxTexture1DLinear", "singleToDoublePrecisionPerfRatio"});
}

bool names_a_toolkit_dir(const SymptomMatch& at) {
  return contains_any(at.line, {"/cuda-1", "/usr/local/cuda/", "/libcudart"});
}

bool names_a_runtime_library(const SymptomMatch& at) {
  return contains_any(before(at.line, at.fragment),
                      {"libcudart.", "libcublas", "libcudnn", "libcufft", "libcurand.", "libcusparse", "libcusolver",
                       "libcupti.", "libnvrtc", "libnvJitLink.", "libnvToolsExt.", "libnccl.", "libnpp", "libdnnl.",
                       "libstdc++.", "libc++.", "libgomp.", "libomp."});
}

// Whether the toolkit lacks the target. If none was searched for, or the name is misspelt, the project is at fault.
bool is_absent_target(const SymptomMatch& at) {
  return at.log.in_cmake_error && at.log.has_found_toolkit && is_whole_name(at) &&
         (at.line == at.fragment || contains(at.line, "but the target was not found"));
}

// clang-format off
Table of_compilers() {
  return {
      {"unsupported GNU version", {host_compiler_too_new}},
      {"unsupported clang version", {host_compiler_too_new}},
      {"c++config.h(", {host_compiler_too_new}, "): error"},
      {"identifier \"__is_", {host_compiler_too_new}, "/c++/"},
      {"exception specification is incompatible with that of previous function", {glibc_math_clash}, "mathcalls.h"},
      {"parameter packs not expanded", {gcc11_parameter_packs}, "std_function.h"},
      {"identifier \"__builtin_ia32_", {intrinsics_unknown_to_nvcc}},
      {"identifier \"_Float", {float_types_unknown}},
      {"identifier \"__float128", {float_types_unknown}},
      {"too old version of GCC", {host_compiler_too_old}},
      {"unrecognized command", {host_compiler_too_old}, "-std=", error, names_a_standard},
      {"The compiler feature \"cxx_std_", {host_compiler_too_old}},
      {"requires the language dialect \"CXX", {host_compiler_too_old}},
      {": filesystem: ", {host_compiler_too_old}, "", error, is_diagnostic},
      {"libc++ is not supported on x86", {host_library_unsupported}},
      {"__cxa_call_terminate'", {host_compiler_mixed}},
      {"/libstdc++.so: undefined reference to", {host_compiler_mixed}},
      {"@GLIBCXX_3.4.", {host_compiler_mixed, libstdcxx_runtime_too_old}, "undefined reference"},
      {"@CXXABI_1.3.", {host_compiler_mixed, libstdcxx_runtime_too_old}, "undefined reference"},
      {"undefined reference to `std::filesystem::", {host_compiler_mixed}, "", error,
       [](const SymptomMatch& at) { return at.log.gcc >= Version{9}; }},
      {"undefined reference to `std::filesystem::", {stdcxxfs_missing}},
      {"undefined reference to `std::experimental::filesystem::", {stdcxxfs_missing}},
      {"undefined symbol: _ZNSt10filesystem", {stdcxxfs_missing}},
      {"@GLIBC_2.", {sysroot_mismatch}, "undefined reference"},
      {"compiler_compat/ld: warning: ", {sysroot_mismatch}, "needed by", warning},
      {"version `GLIBCXX_", {libstdcxx_runtime_too_old}},
      {"version `CXXABI_", {libstdcxx_runtime_too_old}},
      {"Killed signal terminated program", {build_out_of_memory}},
      {"died due to signal 9", {build_out_of_memory}},
      {"virtual memory exhausted", {build_out_of_memory}},
      {"Out of memory: Killed process", {build_out_of_memory}},
      {"cc1plus: out of memory", {build_out_of_memory}},
      {"C1060", {build_out_of_memory}, "C1060:"},
      {".o] Error 137", {build_out_of_memory}, "", wrapper},
      {".o] Killed", {build_out_of_memory}, "", wrapper},
      {"FAILED: [code=137]", {build_out_of_memory}, ".o", wrapper},
      {"Killed", {build_out_of_memory}, "", error,
       [](const SymptomMatch& at) { return at.line == at.fragment && at.log.has_failed_object; }},
  };
}

Table of_windows() {
  return {
      {"No CUDA toolset found", {vs_integration_missing}},
      {"MSB4019", {vs_integration_missing}, "CUDA"},
      {"unsupported Microsoft Visual Studio version", {msvc_too_new}},
      {"STL1002", {msvc_stl_needs_newer_cuda}},
      {"Cannot find compiler 'cl.exe' in PATH", {vcvars_missing}},
      {"crtdefs.h", {vcvars_missing}, "C1083"},
      {"corecrt.h", {vcvars_missing}, "C1083"},
      {"C1034", {vcvars_missing}, "C1034:"},
      {"kernel32.lib", {vcvars_missing}, "LNK1104"},
      {"'nmake' '-?'", {vcvars_missing}},
      {"vcvars64.bat", {vcvars_missing}, "is not recognized"},
      {"with traditional preprocessor is used", {msvc_traditional_preprocessor}},
      {"Host compiler targets unsupported OS", {mingw_host_compiler}},
      {"could not find any instance of Visual Studio", {vs_cpp_tools_missing}},
      {"No CMAKE_CXX_COMPILER could be found", {vs_cpp_tools_missing, vcvars_missing}, "", error,
       [](const SymptomMatch& at) { return at.log.is_of_windows; }},
      {"LNK2038", {msvc_runtime_mismatch}, "RuntimeLibrary"},
      {"0xC0000135", {cuda_dll_not_on_path}},
      {"0xc0000135", {cuda_dll_not_on_path}},
      {"-1073741515", {cuda_dll_not_on_path}},
      {"Could not find module", {cuda_dll_not_on_path}, "64_1"},
      {".dll was not found", {cuda_dll_not_on_path}, "64_1"},
      {"directory '' does not exist", {cuda_path_variable_missing}, "CUDA Toolkit"},
      {"could not find specified instance of Visual Studio", {stale_cmake_cache}},
  };
}

Table of_toolkit_and_cmake() {
  const std::vector no_nvcc{nvcc_not_on_path, toolkit_missing};
  const std::vector bad_architecture{arch_too_new, arch_removed, toolkit_shadowed};
  return {
      {"Unsupported gpu architecture 'compute_'", {cmake_too_old, native_without_gpu}},
      {"Unsupported gpu architecture 'compute_native'", {cmake_too_old}},
      {"Unsupported gpu architecture", bad_architecture},
      {"is not defined for option 'gpu-", bad_architecture},
      {"Unknown CUDA architecture specifier", {cmake_too_old}},
      {"requires the language dialect \"CUDA17", {standard_too_new}, "", error,
       [](const SymptomMatch& at) { return !at.log.cuda.empty() && at.log.cuda < Version{11}; }},
      {"requires the language dialect \"CUDA20", {standard_too_new}, "", error,
       [](const SymptomMatch& at) { return !at.log.cuda.empty() && at.log.cuda < Version{12}; }},
      {"requires the language dialect \"CUDA23", {standard_too_new, cmake_too_old}},
      {"requires the language dialect \"CUDA26", {standard_too_new, cmake_too_old}},
      {"requires the language dialect \"CUDA", {cmake_too_old}},
      {"CUDA_STANDARD is set to invalid value '17'", {cmake_too_old}},
      {"CUDA_STANDARD is set to invalid value '20'", {cmake_too_old}},
      {"_COMPILE_OPTION", {cmake_too_old}, "CMAKE_CUDA"},
      {"or higher is required", {cmake_too_old}, "You are running version"},
      {"Compatibility with CMake < 3.5 has been removed", {cmake_too_new}},
      {"is set to \"native\", but no", {native_without_gpu}},
      {"arch_list[-1] += '+PTX'", {native_without_gpu}},  // in a traceback, where PyTorch has found no GPU to build for
      {"CUDA_ARCHITECTURES is empty for target \"cmTC_", no_nvcc, "", wrapper},
      {"CUDA_ARCHITECTURES is empty for target", {architectures_empty}},
      {"CMAKE_CUDA_ARCHITECTURES must be non-empty", no_nvcc, "", wrapper,
       [](const SymptomMatch& at) { return at.log.has_unknown_nvcc; }},
      {"CMAKE_CUDA_ARCHITECTURES must be non-empty", {architectures_empty}},
      {"No CMAKE_CUDA_COMPILER could be found", {nvcc_not_on_path, toolkit_missing, cuda_path_variable_missing}},
      {"No CMAKE_CXX_COMPILER could be found", {compiler_missing}},
      {"Could not find compiler set in environment variable CUDACXX", no_nvcc},
      {"Failed to detect a default CUDA architecture", no_nvcc, "", wrapper},
      {"Failed to find nvcc", no_nvcc},
      {"Could not find nvcc", no_nvcc},
      {"Could not find `nvcc`", no_nvcc},
      {"nvcc: command not found", no_nvcc},
      {"nvcc: not found", no_nvcc},
      {"nvcc: No such file", no_nvcc},
      {"nvcc was not found", no_nvcc, "", warning},
      {"CUDA_TOOLKIT_ROOT_DIR not found", no_nvcc},
      {"CUDA_HOME environment variable is not set", {toolkit_missing, nvcc_not_on_path}},
      {"<command-line>: ", {nvcc_not_on_path}, "cuda_runtime.h"},
      {"is not a full path to an existing compiler tool", no_nvcc, "", error,
       [](const SymptomMatch& at) { return at.log.has_unknown_nvcc; }},
      {"is not a full path to an existing compiler tool", {stale_cmake_cache}},
      {"No rule to make target '/", {stale_cmake_cache}, "", error, names_a_toolkit_dir},
      {"missing and no known rule to make it", {stale_cmake_cache}, "", error, names_a_toolkit_dir},
      {"Found two conflicting CUDA", {findcuda_other_toolkit}},
      {"undefined reference to `cuda", {findcuda_other_toolkit}, "", error, [](const SymptomMatch& at) {
         const LogFacts& log = at.log;
         return !log.cuda.empty() && !log.cuda_of_findcuda.empty() && log.cuda.first(2) != log.cuda_of_findcuda;
       }},
      {"CUDA compiler and CUDA toolkit headers are incompatible", {header_version_mismatch}},
      {"but the CUDA headers say the version is", {header_version_mismatch}},
      {"__cudaLaunch", {header_version_mismatch}, " argument", error, is_diagnostic},
      {"libcuda.so.1, needed by", {driver_link_library_missing}, "", warning},
      {"is not defined for option 'std'", {standard_too_new}},
      {"requires at least C++", {standard_too_old}, "#error"},
      {"cudaDeviceProp", {cuda_api_removed}, "no member", error, names_a_removed_member},
      {"cudaDeviceProp", {cuda_api_removed}, "C2039", error, names_a_removed_member},
      {"A single input file is required for a non-link phase", {host_flags_reach_nvcc}},
      {"Unknown option '", {host_flags_reach_nvcc}, "nvcc fatal", error, names_a_host_flag},
      {"is not defined for option 'Werror'", {host_flags_reach_nvcc}, "Value '-"},
      {"not supported on .target", {arch_lacks_feature}},
      {"requires .target sm_", {arch_lacks_feature}},
      {"identifier \"__hfma", {arch_lacks_feature}},
      {"identifier \"__dp4a", {arch_lacks_feature}},
  };
}

Table of_driver() {
  const std::vector no_device{devices_hidden, driver_not_loaded, nouveau_bound, wsl_driver_shadowed,
                              device_permissions, container_lost_gpu};
  const std::vector no_driver{container_without_gpu, gpu_missing, driver_library_missing, driver_not_loaded};
  return {
      {"CUDA driver version is insufficient",
       {driver_too_old, container_without_gpu, gpu_missing, driver_library_missing, driver_not_loaded}},
      {"The NVIDIA driver on your system is too old", {driver_too_old}},
      {"no kernel image is available", {no_kernel_image}},
      {"is not compatible with the current PyTorch installation", {no_kernel_image}, "", warning},
      {"Driver/library version mismatch", {driver_library_mismatch}},
      {"could not select device driver", {container_without_gpu}},
      {"libcuda.so.1: cannot open shared object file", no_driver},
      {"Found no NVIDIA driver on your system", no_driver},
      {"PTX was compiled with an unsupported toolchain", {ptx_too_new}},
      {"no CUDA-capable device is detected", no_device},
      {"CUDA_ERROR_NO_DEVICE", no_device},
      {"No CUDA GPUs are available", no_device},
      {"t communicate with the NVIDIA driver", {driver_not_loaded, nouveau_bound, wsl_driver_shadowed}},
      {"Key was rejected by service", {driver_not_loaded}, "nvidia"},
      {"is already bound to", {nouveau_bound}, "NVRM"},
      {"forward compatibility was attempted", {compat_unsupported_gpu, driver_library_mismatch}},
      {"unsupported display driver / cuda driver", {compat_driver_too_old, driver_library_mismatch}},
      {"Could not load UVM kernel module", {uvm_missing}},
      {"unknown error", {uvm_stale, uvm_missing}, "CUDA"},
      {"CUDA_ERROR_UNKNOWN", {uvm_stale, uvm_missing}},
      {"CUDA driver is a stub library", {driver_stub}},
      {"CUDA_ERROR_STUB_LIBRARY", {driver_stub}},
      {"Failed to initialize NVML: Unknown Error", {container_lost_gpu}},
      {"Failed to initialize NVML: Insufficient Permissions", {device_permissions}},
      {"the launch timed out and was terminated", {display_watchdog}},
      {"cudaErrorLaunchTimeout", {display_watchdog}},
      {"busy or unavailable", {gpu_exclusive}, "CUDA"},
      {"system not yet initialized", {fabric_manager_missing}},
  };
}

Table of_libraries() {
  return {
      {"mismatches the version that was used to compile", {torch_cuda_mismatch}},
      {"undefined symbol: _ZN3c10", {cxx11_abi_mismatch}},
      {"undefined symbol: _ZNK3c10", {cxx11_abi_mismatch}},
      {"undefined symbol: _ZN2at", {cxx11_abi_mismatch}},
      {"undefined symbol: _ZN5torch", {cxx11_abi_mismatch}},
      {"undefined reference to `c10::", {cxx11_abi_mismatch}, "std::string"},
      {"undefined reference to `c10::", {cxx11_abi_mismatch}, "__cxx11"},
      {"cuDNN version incompatibility", {cudnn_version_mix}},
      {"CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH", {cudnn_version_mix}},
      {"Could not load library libcudnn_", {cudnn_version_mix}},
      {"libnvinfer", {tensorrt_missing}, "cannot open shared object file"},
      {": cannot open shared object file", {runtime_library_not_found}, "", error, names_a_runtime_library},
      {"Could NOT find CUDNN", {library_missing}},
      {"Could NOT find NCCL", {library_missing}},
      {"Could NOT find TensorRT", {tensorrt_missing}},
      {"Failed to find nvToolsExt", {nvtoolsext_removed}},
      {"CUDA::nvToolsExt", {nvtoolsext_removed}, "", error, [](const SymptomMatch& at) { return at.log.in_cmake_error; }},
  };
}
// clang-format on

// Adds the messages of GCC, clang and MSVC for a missing header, in any language.
void add_headers(Table& table, const Strings& names, const std::vector<Code>& causes) {
  for (const std::string& name : names) {
    const bool is_directory = name.ends_with('/');
    append(table, {{": " + name + (is_directory ? "" : ": "), causes, "", error, is_diagnostic},
                   {"：" + name + (is_directory ? "" : "："), causes, "", error, is_diagnostic},
                   {name, causes, "file not found", error, is_whole_name},
                   {name, causes, "C1083", error, is_whole_name}});
  }
}

// Adds the messages of GNU ld and lld for a missing library.
void add_libraries(Table& table, const Strings& names, const std::vector<Code>& causes) {
  for (const std::string& name : names) {
    append(table, {{"cannot find -l" + name, causes, "", error, is_whole_name},
                   {"unable to find library -l" + name, causes, "", error, is_whole_name}});
  }
}

Table whole_table() {
  Table table;
  for (const auto part : {of_compilers, of_windows, of_toolkit_and_cmake, of_driver, of_libraries})
    append(table, part());
  add_headers(table, {"cuda_runtime.h", "cuda_runtime_api.h", "cuda.h"}, {toolkit_layout_unexpected, toolkit_missing});
  add_headers(table, {"thrust/", "cub/", "cuda/std/", "nv/target"}, {cccl_headers_moved});
  add_headers(table,
              {"cudnn.h", "nccl.h", "cublas_v2.h", "cublasLt.h", "cufft.h", "curand.h", "curand_kernel.h", "cusparse.h",
               "cusolverDn.h", "nvrtc.h"},
              {library_missing});
  add_headers(table, {"NvInfer.h"}, {tensorrt_missing});
  add_headers(table, {"dnnl.hpp", "oneapi/dnnl/dnnl.hpp"}, {onednn_macro_mismatch});
  add_libraries(table, {"cudart", "cudart_static", "cudadevrt"}, {toolkit_layout_unexpected, toolkit_missing});
  add_libraries(table, {"cuda"}, {driver_link_library_missing});
  add_libraries(table, {"nvinfer", "nvinfer_plugin"}, {tensorrt_missing});
  add_libraries(table, {"nvToolsExt"}, {nvtoolsext_removed});
  add_libraries(table, {"cudnn", "nccl"}, {library_missing});
  for (const std::string name : {"cublas", "cublasLt", "cufft", "curand", "cusparse", "cusolver", "nvrtc"}) {
    for (const std::string& form : {name, name + "_static"}) {
      add_libraries(table, {form}, {library_missing});
      table.push_back({"CUDA::" + form, {library_missing}, "", error, is_absent_target});
    }
  }
  return table;
}

}  // namespace

std::span<const Symptom> symptoms() {
  static const Table table = whole_table();
  return table;
}

}  // namespace kitprobe
