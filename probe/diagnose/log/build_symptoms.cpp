// Messages of build systems, and of Windows' tools, that name their cause.

#include "probe/diagnose/log/symptoms.h"

namespace kitprobe {

using enum Code;

Rules symptoms_of_windows() {
  return {
      {"'?:?Program[.obj|.cpp|]'|~?:?Program: No such file|'Files[\\|/]*[.obj|.lib]'",
       likely(path_unsupported)
           .saying("A path with a space in it was not quoted.", "Quote that path, or use one without a space.")},
      {"WinError 1455|paging file is too small",
       surely(limit_too_low)
           .saying("Windows has run out of virtual memory.",
                   "Enlarge the paging file, or start fewer worker processes.")},
      {"BuildCustomizations?CUDA {#}.props", likely(vs_integration_missing), "~error~|MSB4019"},
      {"'-allow-unsupported-compiler' can be used to override", likely(msvc_too_new), "Visual Studio|MSVC"},
      {"Command '?'where', 'cl'?'", likely(vcvars_missing)},
      {"onnxruntime_providers_[cuda|tensorrt].dll|CUDA_PATH is set but CUDA was",
       likely(cuda_dll_not_on_path, library_cuda_mismatch), "error 126|able to be loaded"},
      {"No CUDA toolset found|MSB4019*CUDA|imported project*CUDA {#}.props", surely(vs_integration_missing)},
      {"unsupported Microsoft Visual Studio version|nvcc fatal*Microsoft Visual Studio*supported",
       surely(msvc_too_new)},
      {"STL1002", surely(msvc_stl_needs_newer_cuda)},
      {"Cannot find compiler 'cl.exe' in PATH|~C1034: |'nmake' '-?'|DISTUTILS_USE_SDK is not set",
       surely(vcvars_missing)},
      {"Could not set up the environment for Microsoft Visual Studio|configuration file 'vcvars*could not be found",
       likely(vcvars_failed)},
      {"with traditional preprocessor is used", surely(msvc_traditional_preprocessor)},
      {"Host compiler targets unsupported OS", likely(mingw_host_compiler)},
      {"'cudafe++' died with status 0xC0000005", likely(platform_mismatch, compiler_crashed)},
      {"could not find any instance of Visual Studio|Visual C++ {#} [or greater |]is required|"
       "Unable to find vcvarsall|MSB8020",
       surely(vs_cpp_tools_missing)},
      {"MSB8036|MSB8037|LNK1158*rc.exe|RC Pass 1*failed", likely(windows_sdk_missing, vcvars_missing)},
      {"No CMAKE_[C|CXX]_COMPILER could be found", likely(vs_cpp_tools_missing, vcvars_missing),
       "Visual Studio|NMake|~?:[\\|/]"},
      {"LNK2038*[RuntimeLibrary|_ITERATOR_DEBUG_LEVEL]|LNK2005*[LIBCMT|MSVCRT|libcpmt|msvcprt]",
       surely(msvc_runtime_mismatch)},
      {"LNK2038*_MSC_VER", surely(host_compiler_mixed)},
      {"0xC0000135|-1073741515|3221225781", likely(cuda_dll_not_on_path, dll_missing)},
      {"DLL load failed*[procedure could not be found|找不到指定的程序]|WinError 127",
       likely(extension_for_other_torch, dll_missing), "torch|flash_attn|_cuda|_C:|_ext"},
      {"DLL load failed|LoadLibrary failed with error 126|WinError [126|1114]|"
       "Visual C++ Redistributable is not installed",
       maybe(dll_missing, cuda_dll_not_on_path)},
      {"CUDA Toolkit*directory '' does not exist", surely(cuda_path_variable_missing)},
      {"could not find specified instance of Visual Studio", likely(stale_cmake_cache)},
      {"Failed to run MSBuild command|VCTargetsPath|Microsoft.Cpp.Default.props' was not found",
       likely(vs_cpp_tools_missing, windows_sdk_missing)},
      {"WinError 2?", maybe(vcvars_missing, compiler_missing), "build_ext|cpp_extension"},
      {"CMAKE_MT-NOTFOUND", likely(vcvars_missing, windows_sdk_missing), "FAILED|not able to compile"},
      {"MSB4062*Nvda.Build", maybe(vs_integration_missing)},
      {"CreateProcess failed", likely(vcvars_missing), "^cl |^cl.exe "},
      {"WinError 127*cudnn", likely(cudnn_version_mix)},
  };
}

Rules symptoms_of_build_systems() {
  const Causes no_nvcc = likely(nvcc_not_on_path, toolkit_missing);
  const char* unknown_nvcc = "CUDA compiler identification is unknown";
  return {
      {"Unknown CUDA architecture specifier|CUDA_STANDARD is set to invalid value '[17|20]'|"
       "CMAKE_CUDA*_COMPILE_OPTION|or higher is required. You are running version|Policy 'CMP{#}' is not known|"
       "CXX_STANDARD is set to invalid value '[17|20|23]'",
       surely(cmake_too_old)},
      {"Compatibility with CMake < 3.5 has been removed|Policy CMP{#} may not be set to OLD", surely(cmake_too_new)},
      {"is set to 'native', but no", surely(native_without_gpu)},
      {"IndexError: list index out of range", likely(native_without_gpu),
       "_get_cuda_arch_flags|arch_list?-1?"},  // PyTorch has found no GPU to build for
      {"CUDA_ARCHITECTURES is empty for target 'cmTC_|Failed to detect a default CUDA architecture",
       maybe(host_compiler_too_new, architectures_empty), "Check for working CUDA compiler: /"},
      {"Compiler nvcc cannot compile programs", maybe(host_compiler_too_new)},
      {"CUDA_ARCHITECTURES is empty for target 'cmTC_|Failed to detect a default CUDA architecture",
       maybe(nvcc_not_on_path, toolkit_missing)},
      {"CMAKE_CUDA_ARCHITECTURES must be non-empty", maybe(nvcc_not_on_path, toolkit_missing), unknown_nvcc},
      {"CUDA_ARCHITECTURES is empty for target|CMAKE_CUDA_ARCHITECTURES must be non-empty",
       surely(architectures_empty)},
      {"No CMAKE_CUDA_COMPILER could be found", likely(nvcc_not_on_path, toolkit_missing, cuda_path_variable_missing)},
      {"No CMAKE_[C|CXX]_COMPILER could be found|Could not find compiler set in environment variable [CC|CXX]:",
       likely(compiler_missing)},
      {"Could not find compiler set in environment variable CUDACXX|CUDA_TOOLKIT_ROOT_DIR not found|"
       "Specify CUDA_TOOLKIT_ROOT_DIR|CMAKE_CUDA_COMPILER: [nvcc|CMAKE_CUDA_COMPILER-NOTFOUND] is not a full path|"
       "No such file or directory: '*nvcc'|cannot find the CUDA libraries",
       no_nvcc},
      {"is not a full path to an existing compiler tool", no_nvcc, unknown_nvcc},
      {"is not a full path to an existing compiler tool|CMakeCache.txt*is different than the directory|"
       "Does not match the [generator|platform|toolset] used previously|"
       "does not match the source*used to generate cache",
       likely(stale_cmake_cache)},
      {"No rule to make target '*[/cuda-1|/usr/local/cuda/|/libcudart]|"
       "[/cuda-1|/usr/local/cuda/|/libcudart]*missing and no known rule to make it",
       likely(stale_cmake_cache, toolkit_layout_unexpected)},
      {"unable to find a build program corresponding to|CMAKE_MAKE_PROGRAM is not set|Ninja is required to load",
       likely(generator_missing)},
      {"Found two conflicting CUDA", surely(findcuda_other_toolkit)},
      {"CUDA_[cublas_device|nppi|nppicom]_LIBRARY", likely(cmake_too_old, cuda_api_removed), "NOTFOUND"},
      {"CUDA_CUDA_LIB[RARY|] (ADVANCED)", likely(driver_link_library_missing), "NOTFOUND"},
      {"does not contain a CMakeLists.txt file|git submodule update|"
       "add_subdirectory given source '*[third|3rd|extern|vendor|deps]*not an existing directory|"
       "Cannot find source file: *[third?party|3rdparty|extern|vendor]|"
       "No rule to make target '*[third?party|3rdparty]",
       likely(sources_incomplete)},
      {"Each download failed|error: downloading '*failed|Error downloading ?http|Failed to clone repository|"
       "[HASH mismatch|hash of*does not match expected]|Checksum was * but wanted|fatal: unable to access 'http|"
       "DO NOT MATCH THE HASHES|Failed to establish a new connection|ReadTimeoutError|urlopen error|"
       "RPC failed; curl|Failed [to download|to fetch|downloading|fetching] |Download from http*failed|"
       "CondaHTTPError|Remote end closed connection|IncompleteRead|ContentTooShort|Connection broken|ProxyError|"
       "SSLError",
       likely(download_failed)},
      {"undeclared inclusion(s) in rule|absolute path inclusion(s) found|does not contain a toolchain for",
       likely(bazel_toolchain_stale)},
      {"project you're trying to build requires Bazel|Please [downgrade|upgrade] your bazel|"
       "Unrecognized option: --[experimental|incompatible]",
       likely(bazel_version_mismatch)},
      {"Unknown CMake command '[target_link_options|add_link_options|target_link_directories|"
       "add_compile_definitions|cmake_path|block|FetchContent_MakeAvailable]|does not recognize sub-command|"
       "Unrecognized 'version' field|By not providing 'FindCUDAToolkit.cmake'",
       likely(cmake_too_old)},
      {"requires enabled 'cudev' module|not a git repository*modules|Did you [run|forget]*submodule",
       likely(sources_incomplete)},
      {"[depset|depsets] [cannot|is not iterable]|"
       "name '[set|REPOSITORY_NAME|PACKAGE_NAME|http_archive|git_repository|CcInfo|native]' is not defined|"
       "has no [field or method|method]|native [http_archive|git_repository|new_http_archive] rule is deprecated|"
       "--incompatible_*=false|No repository visible as|unexpected keyword|no such attribute '*' in|"
       "first statement*load|WORKSPACE file is disabled|attribute*deprecated|Using cfg = 'data'",
       likely(bazel_version_mismatch), ".bzl|BUILD:|WORKSPACE|~bazel"},
      {"Command '?'which', '[c|g]++'?'|No working C++ compiler found|InvalidCxxCompiler|"
       "C compiler cannot create executables",
       likely(compiler_missing)},
      {"Catastrophic error: cannot open source file '?:*[Temp|tmp]", maybe(path_unsupported)},
      {"Inconsistent CUDA toolkit path|Could not find any [cuda.h|libcudart]|Cannot find libdevice.10.bc under|"
       "Invalid path to CUDA * toolkit",
       likely(toolkit_layout_unexpected, toolkit_missing)},
      {"Could not find any [lib|][cublas|cudnn|nccl|cufft|curand|cusolver|cusparse|cupti]|"
       "Invalid path to [cuDNN|NCCL]",
       likely(library_missing)},
      {"does not contain the HIP runtime CMake package",
       likely(rocm_missing, cmake_too_old)
           .saying("CMake does not find the package hip-lang under ROCm's root.",
                   "Install HIP's development package. A distribution's is found only from CMake 3.27, or through a "
                   "preset from `kitprobe setup --backend hip`.")},
      {"is set to the hipcc wrapper",
       surely(compiler_missing)
           .saying("CMake refuses hipcc as its HIP compiler.",
                   "Name ROCm's clang++ in its place, as `kitprobe setup --backend hip` does.")},
      {"No CMAKE_HIP_COMPILER could be found", likely(rocm_missing)},
      {"Failed to find a default HIP architecture", likely(native_without_gpu, rocm_missing)},
      {"do not all work with this compiler", likely(arch_too_new, nvcc_not_on_path)},
      {"is set to an invalid CUDA compiler", no_nvcc},
      {"Couldn't find CUDA library root|Failed to extract nvcc implicit link line",
       likely(toolkit_layout_unexpected, toolkit_incomplete)},
      {"references the file * but this file does not exist|includes non-existent path|"
       "lib*.[so|a]', needed by*missing and no known rule|No rule to make target '/*lib*.[so|a]",
       maybe(library_missing, stale_cmake_cache)},
      {"ERROR: Unknown compiler(s)|can't find Rust compiler", likely(compiler_missing)},
      {"NO_PUBKEY|manifest unknown|manifest for * not found|pull access denied|TLS handshake timeout",
       likely(download_failed)},
      {"Config value * is not defined in any .rc", maybe(bazel_version_mismatch, not_a_fault)},
      {"identification source file*failed. Compiler: /usr/bin/nvcc", maybe(toolkit_shadowed, host_compiler_too_new),
       "/usr/local/cuda"},
      {"Could not find cmake module file: CMake[|Determine][CUDA|HIP]", surely(cmake_too_old)},
      {"unsafe [srcdir|absolute working directory]|[path|directory]*[contain|contains] [spaces|whitespace]",
       likely(path_unsupported)},
      {"[submodules|third?party|extern]*is not installable", likely(sources_incomplete)},
      {"set to NOTFOUND*CUDA_[CUDART_LIBRARY|cudart_static_LIBRARY|TOOLKIT_INCLUDE]",
       likely(toolkit_layout_unexpected, toolkit_incomplete)},
      {"BUILD file not found on package path", maybe(bazel_version_mismatch, sources_incomplete)},
      {"Compiler: CMAKE_CUDA_COMPILER-NOTFOUND", no_nvcc},
      {"not configured to build with GPU support",
       likely(bazel_toolchain_stale)
           .saying("The build asks for CUDA, and the project was configured without it.",
                   "Run its `configure` again, and switch CUDA on.")},
  };
}

}  // namespace kitprobe
