// What a compiler's error means, by the name that it lacks and by the file that the error is in.

#include "probe/diagnose/log/causes.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

using enum Code;

constexpr const char* by_clang = "file not found|errors generated|error generated|hipcc";
constexpr const char* by_nvcc = "({#})[:| :] error[:| :]|detected in the compilation";

// Headers that the tables cannot judge: those of the compilers, and of products that have no table.
const Rules& header_rules() {
  static const Rules rules{
      {"^[corecrt|stddef|stdio|stdlib|math].h$", likely(windows_sdk_missing, vcvars_missing),
       "?MSVC?*?include?*C1083"},     // MSVC's own headers were found
      {"^$", likely(path_too_long)},  // MSVC could not open the file that it was to write
      {".[c|cc|cpp|cu]$", maybe(sources_incomplete, path_too_long), "C1083"},
      {"^[cutil|cutil_inline|cutil_math|dynlink_nvcuvid|dynlink_cuviddec|sm_1?_atomic_functions|"
       "texture_fetch_functions].h$|^[math|device]_functions.hpp$",
       likely(cuda_api_removed)},
      {"^torch/[extension|script|all].h$", likely(extension_for_other_torch), "-I*-packages/torch/"},
      {"^cuda_runtime.h$", likely(nvcc_not_on_path, toolkit_incomplete), "^<command-line>: "},
      {"^crt/|^nv/target$|^fatbinary_section.h$|^fatBinaryCtl.h$",
       likely(toolkit_incomplete, toolkit_layout_unexpected)},
      {"~Python.h$|~pyconfig.h$|~patchlevel.h$", surely(python_headers_missing)},
      {"longintrepr.h$|^numpy/noprefix", likely(python_packages_mismatch)},
      {"^numpy/", likely(python_module_missing)},
      {"cuda_cmake_macros.h$", likely(framework_without_cuda)},
      {"^torch/[extension|torch|script|all].h$", likely(library_missing, build_isolation_hides_torch)},
      {"^[TH|THC|ATen|c10|torch|caffe2]/|^TH[C*|Atomic|Tensor|General|].[h|cuh]$", likely(extension_for_other_torch)},
      {"^[tensorflow|absl|xla]/|^third_party/gpus/", maybe(library_missing, python_packages_mismatch)},
      {"^[hip|roc|hsa|rccl|miopen|amd_comgr]*[/|.h]", likely(rocm_missing)},
      {"^thrust/", likely(rocm_missing), "hipcc|/rocm|gfx{#}"},
      {"^Nv[Caffe|Uff]Parser.h$|^NvUtils.h$", likely(library_api_mismatch, tensorrt_missing)},
      {"^Nv[Infer|Onnx]", likely(tensorrt_missing)},
      {"~nvToolsExt", likely(nvtoolsext_removed)},
      {"~dnnl.hpp$", likely(onednn_macro_mismatch), "paddle"},
      {"^[cutlass|cute|glm|ck|ck_tile|flashinfer|dlpack|dmlc]/|~third?party/|~3rdparty/|^external/|^submodules/",
       likely(sources_incomplete, library_missing)},
      {"^helper_[cuda|math|functions|string|timer].h$",
       likely(library_missing)
           .saying("The header is one of CUDA's samples, which are not part of the toolkit.",
                   "Get the cuda-samples repository, and add its `Common` directory with -I.")},
      {"^[crtdefs|vcruntime|excpt].h$", likely(vcvars_missing)},
      {"^[corecrt|windows|winsock2|basetsd|io|new|assert|stdio|stdlib|stddef|math].h$",
       likely(vcvars_missing, windows_sdk_missing), "C1083"},
      {"^[math|stdlib].h$",
       likely(sysroot_mismatch)
           .saying("The C++ library does not find the C header that should come after its own.",
                   "Take `-isystem /usr/include` off the command, and that directory off CPLUS_INCLUDE_PATH."),
       "include_next"},
      {"^gnu/stubs-32.h$|^bits/libc-header-start.h$", likely(platform_mismatch, compiler_missing)},
      {"^[imm|xmm|emm|x86|smm]intrin.h$|^cpuid.h$|^arm_neon.h$", likely(platform_mismatch)},
      {"^[cmath|cstddef|cstdlib|cstdint|cstdio|climits|iostream|string|vector|limits|new|algorithm|type_traits|"
       "memory|utility|array|atomic|cassert|cstring|bits/c++config.h]$",
       likely(clang_gcc_without_libstdcxx), by_clang},
      {"^[filesystem|optional|string_view|variant|any|charconv|span|format|concepts|ranges|compare|version|bit|"
       "numbers|source_location|expected|execution|coroutine|barrier|latch|print]$",
       likely(host_compiler_too_old)},
      {"^[cudnn|nccl|cutensor|nvshmem|cusparseLt|nvcuvid|nvEncodeAPI|optix|cudss|gdrapi|nvcomp]*.h",
       likely(library_missing)},
      {"^[mpi|omp|zlib|numa|libaio|png|jpeglib|hdf5|cblas|lapacke|mkl|fftw3|metis|ffi|sndfile|portaudio|zmq|lmdb|"
       "crypt].h$|^[boost|Eigen|eigen3|opencv2|opencv|openssl|curl|GL|GLFW|EGL|X11|SDL2|vulkan|CL|infiniband|rdma|"
       "ucp|gflags|glog|gtest|google|tbb|pybind11|nanobind|fmt|spdlog|nlohmann|yaml-cpp|pcl|ceres|libavcodec|"
       "libavformat|libavutil|gst|sparsehash]/",
       likely(library_missing)},
      // These came before CUDA 11.2, whose headers are the oldest in the tables.
      {"^cuda_[bf16|pipeline|awbarrier]*.h$|^cooperative_groups/[reduce|memcpy_async].h$", likely(toolkit_too_old)},
  };
  return rules;
}

// Names that exist only for some architectures, only in device code, or only in some releases of a product.
const Rules& identifier_rules() {
  static const Rules rules{
      {"^__args_arr|^__cuda[Launch|Setup|Register|PushCall|PopCall]|^__nv_*_t$|^CUstream_st",
       likely(header_version_mismatch, toolkits_mixed), ".stub.c|__cudaLaunch"},
      {"^__[shfl*|ballot|any|all]_sync$|^__[activemask|syncwarp]$", likely(toolkit_too_old, arch_lacks_feature),
       by_nvcc},
      {"^__[Float|Bfloat]{#}x{#}_t|^__SV", likely(float_types_unknown, intrinsics_unknown_to_nvcc), "math-vector"},
      {"^__builtin_[ia32|aarch64|neon]_|^__[Int|Uint|Float|Poly|Bfloat]{#}x{#}_t|^__SV",
       likely(intrinsics_unknown_to_nvcc), by_nvcc},
      {"^_Float{#}|^__float128|^__ieee128", likely(float_types_unknown)},
      {"^__[is|builtin|type_pack|remove|reference|add|decay]_", likely(host_compiler_too_new), "/c++/"},
      {"^[threadIdx|blockIdx|blockDim|gridDim|warpSize|__syncthreads|__global__|__device__|__host__|__shared__]$",
       likely(cuda_source_compiled_as_host),
       "was not declared|undeclared|does not name a type|unknown type name|C2065|C3861|no arguments to"},
      {"^[atomicAdd|atomicCAS|__shfl|__ldg|__umulhi|__popc]", likely(cuda_source_compiled_as_host),
       "was not declared|C3861|no arguments to"},
      {"^__[shfl|shfl_up|shfl_down|shfl_xor|any|all|ballot]$", likely(arch_lacks_feature, cuda_api_removed)},
      {"^__h[fma|add|sub|mul|div|neg|max|min|gt|lt|ge|le|eq|ne|abs|2div]|^h[2|][exp|log|sqrt|rsqrt|rcp|sin|cos]$|"
       "^__dp[4|2]a|^__ldg$|^__nanosleep|^__reduce_*_sync|^__match_*_sync|^__funnelshift|^atomic[Add|CAS|Max|Min]|"
       "^[nvcuda|wmma]~|^__[bfloat162|float2|low|high]*2[bfloat162|float2]$|^__bfloat162bfloat162|"
       "~[this_cluster|cluster_group]$",
       likely(arch_lacks_feature, toolkit_too_old), by_nvcc},
      {"^[texture|textureReference|surface]$|^cuda[Bind|Unbind]Texture|^cudaBindSurface",
       likely(cuda_api_removed)
           .saying("Texture and surface references are gone from CUDA 12.", "Use texture objects, or CUDA 11.")},
      {"~[at|c10|torch|caffe2]::|^AT_[CHECK|ERROR|ASSERT|DISPATCH]|^TORCH_|^C10_|"
       "^TH[C|Cuda|Float|Long|Arg|Assert|Error|Tensor|Half|Double|Byte|Int]|^getCurrentCUDAStream|"
       "DeprecatedTypeProperties",
       likely(extension_for_other_torch)},
      {"^std::[optional|nullopt|string_view|variant|any|filesystem|byte|clamp|apply|void_t|invoke_result|"
       "make_unique|index_sequence|span|bit_cast|ranges|enable_if_t|conditional_t|remove_cv_t|decay_t|is_*_v|"
       "scoped_lock|shared_mutex]",
       likely(standard_too_old, host_compiler_too_old)},
      {"^[_|]Py[A|B|C|D|E|F|G|I|L|M|O|T|U|_]", likely(python_packages_mismatch), "python"},
      // These changed before CUDA 11.2, whose headers are the oldest in the tables.
      {"^cudaPointerAttributes::[memoryType|isManaged]$|^cusparse[HybMat|SolveAnalysisInfo]_t$",
       likely(cuda_api_removed)},
      {"^CUDA_R_16BF$|^CUBLAS_[COMPUTE_|TF32_]|^cublasComputeType_t$", likely(toolkit_too_old)},
      {"^[nullptr|constexpr|noexcept|thread_local|char8_t|concept|requires]$|"
       "^std::[to_string|stoi|shared_ptr|unique_ptr|isnan]$",
       likely(standard_too_old, not_a_fault), "not declared|does not name|only available with"},
  };
  return rules;
}

// Names of libraries whose interfaces change from release to release.
const Phrase& of_a_library() {
  static const Phrase phrase =
      "^[nvinfer1|nvonnxparser|nvcaffeparser1|cv|Ort|tensorflow|cutlass|cute|pcl|ceres|Eigen|boost|google|absl|"
      "fmt|spdlog|rmm|raft|llvm]::|^CV_|^cudnn|^nccl|^hip[blas|sparse|rand|fft|]|^roc[blas|sparse|rand]|^miopen|"
      "^[av|avcodec|avformat]_|^AV[_|Codec|Stream|Frame]|^IplImage|"
      "^[IPlugin|ICudaEngine|INetworkDefinition|IBuilder|IExecutionContext|PluginTensorDesc|DimsCHW|DimsNCHW]|"
      "^[HSA|HIP|VK|CL|EGL|GLFW|SDL|MPI|UCP|IBV|NVSHMEM|CUTENSOR]_|^Vk|^nvjpeg|^cuvid|^cutensor|^nvshmem|^ibv_|"
      "^hsa_|^NV_ENC|^optix";
  return phrase;
}

// By the file that the error is in.
const Rules& place_rules() {
  static const Rules rules{
      {"/hip/[nvidia|nvcc]_detail/", likely(hip_cuda_mismatch)},
      {"/__clang_cuda_|/cuda_wrappers/", likely(clang_too_old_for_toolkit)},
      {"intrin.h$|/arm_[neon|sve|bf16].h$", likely(intrinsics_unknown_to_nvcc), by_nvcc},
      {"/bits/[floatn|math-vector]", likely(float_types_unknown)},
      {"/bits/mathcalls", likely(glibc_math_clash), "exception specifi"},
      {".stub.c$", maybe(header_version_mismatch, host_compiler_too_new)},
      {"/c++/*/[c++config.h|type_traits]$|/c++/[type_traits|*c++config.h]$", likely(host_compiler_too_new), by_nvcc},
      {"/include/c++/|/lib/gcc/*/include/|^/usr/include/[stdio|stdlib|string|math|wchar|unistd|pthread].h$|"
       "/include/*bits/",
       maybe(host_compiler_too_new), by_nvcc},
      {"^/usr/include/string.h$", maybe(host_compiler_too_new), "'memcpy' was not declared"},
      {"/MSVC/*/include/", maybe(msvc_too_new), by_nvcc},
      {"/include/[ATen|c10|torch|cute|cutlass]/", likely(standard_too_old, host_compiler_too_old),
       "if constexpr|std::[optional|string_view|is_*_v<|variant]"},
      {"/[boost|Eigen]/", maybe(library_api_mismatch, host_compiler_too_new), by_nvcc},
      {"/torch/include/pybind11/", maybe(host_compiler_too_new, extension_for_other_torch)},
      {"^/usr/include/[cub|thrust|cuda]/", maybe(header_version_mismatch)},
      {"/include/[cub|thrust]/", maybe(header_version_mismatch), "already been [defined|declared]|redefinition"},
  };
  return rules;
}

Causes of_cuda_header(const KnownName& known, const Sighting& seen) {
  const Version& used = seen.facts.cuda;
  Causes by_release = of_release(NameKind::header, seen.event.name, seen.facts);
  if (known.library == "cccl") {
    if (!used.empty() && by_release) return by_release;
    if (!used.empty() && used < Version{13}) return likely(toolkit_layout_unexpected, toolkit_incomplete);
    // CUB and libcu++ were libraries of their own before CUDA 11.
    const bool has_come_late = !seen.event.name.starts_with("thrust/");
    if (has_come_late && seen.facts.has_old_tools) return likely(toolkit_too_old, library_missing);
    if (!used.empty()) return likely(cccl_headers_moved);
    return likely(cccl_headers_moved, has_come_late ? toolkit_too_old : toolkit_incomplete);
  }
  const bool is_of_runtime = known.library.empty() || known.library == "cudart" || known.library == "cuda";
  if (by_release && (is_of_runtime || !used.empty() || !known.removed_in.empty())) return by_release;
  if (is_of_runtime) return likely(toolkit_layout_unexpected, toolkit_missing);
  return likely(library_missing)
      .saying(
          fmt::format("The development files of {}, which has {}, were not found.", known.library, seen.event.name));
}

// A name that no release explains, which is CUDA's or looks like it.
Causes of_name_in_cuda(NameKind kind, const std::string& name, const Sighting& seen) {
  const bool is_missing = seen.event.kind != Event::Kind::no_matching_call;
  const auto known = known_name(kind, name);
  // A name in the style of CUDA's that the tables lack may be of a release that they do not have.
  static const Phrase in_cuda_style =
      "^[CU|CUDA|CUBLAS|CUBLASLT|CUFFT|CUSPARSE|CUSOLVER|CURAND|NVML|CUPTI]_*_|"
      "^[cublas|cusparse|cusolver|cufft|nppi|nvml]|^[cu*_st|cu*_union|cuda*Attr*|cuda*Params]::";
  if (!known && is_missing && in_cuda_style.is_in(PlainText(name)) && !contains(uppercase(name), "CHECK") &&
      !contains(name, "CALL") && !contains(name, "LOOP"))
    return maybe(toolkit_too_old, cuda_api_removed);
  if (!known || known->product != Product::cuda) return {};
  // The tables know a function's name, and not its parameters.
  if (!is_missing)
    return seen.facts.cuda >= Version{13} ? maybe(cuda_api_removed, not_a_fault) : maybe(not_a_fault, toolkit_too_old);
  if (is_in_a_dependency(seen)) return maybe(header_version_mismatch, toolkit_too_old);
  const Version used = seen.facts.cuda.empty() ? Version() : seen.facts.cuda.first(2);
  if (used > newest_listed(Product::cuda)) return maybe(cuda_api_removed, not_a_fault);
  if (!used.empty() && used < known->first) return maybe(toolkit_too_old, not_a_fault);
  const Causes causes =
      used.empty() && known->first > Version{10} ? maybe(not_a_fault, toolkit_too_old) : likely(not_a_fault);
  return causes.saying(fmt::format("CUDA {} has `{}`, so it looks as if the source does not include its header.",
                                   used.empty() ? known->first : used, name),
                       known->header.empty() ? "" : fmt::format("Add `#include <{}>`.", known->header));
}

}  // namespace

Causes of_missing_header(const Sighting& seen) {
  const std::string& name = seen.event.name;
  if (Causes causes = by_rules(header_rules(), name, seen)) return causes;
  static const Phrase of_the_toolkit = "/cuda*/include/cuda[_runtime|_runtime_api|_fp16].h$";
  if (of_the_toolkit.is_in(PlainText(seen.event.source))) return likely(toolkit_incomplete, header_version_mismatch);
  // A project may reach a header through a directory of its own, as in cuda/include/cublas_v2.h.
  const auto known = known_name(NameKind::header, after(name, "include/").value_or(name));
  if (known && known->product == Product::cuda) return of_cuda_header(*known, seen);
  static const Phrase of_cccl = "^[thrust|cub|cuda/std]/";
  if (of_cccl.is_in(PlainText(name))) return of_cuda_header({.library = "cccl"}, seen);
  if (known && known->product == Product::gcc) {
    if (seen.facts.is_of_windows) return likely(vcvars_missing);
    return known->absent_in.empty() ? likely(compiler_missing) : likely(host_compiler_too_old);
  }
  if (known) return likely(library_missing);
  // Angle brackets are for what is installed, and quotation marks for a project's own files.
  const auto is_in_brackets = [&](const LogLine& line) { return contains(line.text, "<" + name + ">"); };
  if (std::ranges::any_of(seen.nearby, is_in_brackets) && contains(name, "/"))
    return maybe(library_missing, sources_incomplete);
  return {};
}

Causes of_identifier(const Sighting& seen) {
  const Event& event = seen.event;
  static const Phrase of_python = "module {} has no attribute";
  // The compilers' own headers ask for nothing that the project could give them.
  static const Phrase of_wrapper = "/__clang_cuda_|/hip/[nvidia|nvcc]_detail/";
  if (seen.says(of_python) || of_wrapper.is_in(PlainText(event.source))) return {};
  std::string scope = event.detail;
  for (const std::string_view word : {"const ", "struct ", "class ", "union ", "using "}) {
    if (scope.starts_with(word)) scope.erase(0, word.size());
  }
  std::string bare(before(before(event.name, "("), "<"));
  bare.erase(0, bare.find_last_of(" *&") + 1);  // GCC prints a function with its result's type
  const std::string name = scope.empty() ? bare : scope + "::" + bare;
  const NameKind kind = scope.empty() ? NameKind::identifier : NameKind::member;
  const bool is_missing = event.kind != Event::Kind::no_matching_call;

  Causes by_release = is_missing ? of_release(kind, name, seen.facts) : of_changed_parameters(seen);
  if (by_release && by_release.confidence == Confidence::certain) return by_release;
  if (Causes causes = by_rules(identifier_rules(), name, seen)) return causes;
  if (by_release) return by_release;
  if (of_a_library().is_in(PlainText(name)))
    return is_missing ? likely(library_api_mismatch) : likely(library_api_mismatch, not_a_fault);
  static const Phrase of_cccl = "^[thrust|cub|cuda::std]::";
  if (of_cccl.is_in(PlainText(name))) return maybe(cuda_api_removed, toolkit_too_old);
  return of_name_in_cuda(kind, name, seen);
}

Causes of_nvcc_option(const Sighting& seen) {
  const std::string& option = seen.event.name;
  if (!seen.event.detail.empty())
    return option.starts_with('-') ? likely(host_flags_reach_nvcc) : maybe(toolkit_too_old);
  const std::string_view name =
      before(std::string_view(option).substr(std::min(option.find_first_not_of('-'), option.size())), "=");
  if (Causes causes = of_release(NameKind::nvcc_option, name, seen.facts)) return causes;
  // Options that are older than the tables' oldest nvcc.
  static const Phrase of_nvcc =
      "^[forward-unknown|generate-dependencies-with|allow-unsupported|threads$|t{#}$|extended-lambda|expt-|diag-|"
      "MD$|MMD$|MF$]";
  if (of_nvcc.is_in(PlainText(name))) return likely(toolkit_too_old);
  static const Phrase of_host = "^[f|W|m|p|O|ggdb|rdynamic|stdlib|isystem|g{#}|openmp|EH|Z|utf-8|bigobj|nologo]";
  return of_host.is_in(PlainText(name)) ? likely(host_flags_reach_nvcc) : Causes();
}

Causes of_host_option(const Sighting& seen) {
  static const Rules rules{
      {"^-std=[c|gnu]++[11|14|17|20|23|26|1z|2a|2b|2c]$", surely(host_compiler_too_old)},
      {"^-[-|][gencode|generate-code|expt-|extended-lambda|use_fast_math|Xcompiler|Xcudafe|Xptxas|Xfatbin|"
       "ptxas-options|compiler-options|rdc|lineinfo|cudart|threads|diag-suppress|forward-unknown]|^-G$",
       likely(project_flag_refused), "clang*--cuda-gpu-arch=|clang*--offload-arch="},
      {"^--[cuda-|offload-|hip-]", likely(project_flag_refused), "nvcc*-x cu"},
      {"^--[offload-arch=gfx|hip-link|rocm-path]",
       likely(cuda_source_compiled_as_host)
           .saying("HIP's flags reach a compiler that is not clang, as when a C++ target links hip::device.",
                   "Link hip::host there, or make ROCm's clang++ the C++ compiler.")},
      {"^-[-|][gencode|generate-code|expt-|extended-lambda|use_fast_math|Xcompiler|Xcudafe|Xptxas|Xfatbin|"
       "ptxas-options|compiler-options|rdc|arch|lineinfo|ccbin|forward-unknown|threads|diag-suppress|cuda-|"
       "offload-arch]|^-G$",
       likely(cuda_source_compiled_as_host)},
      {"^-m[sse|avx2|avx$|fma|f16c|64|32|fpu|float-abi]", likely(platform_mismatch, host_compiler_too_old)},
      {"^-m[avx|amx|arch=|tune=|cpu=]|^-f[cf-protection|file-prefix|macro-prefix|stack-|coroutines|char8|no-plt]",
       likely(host_compiler_too_old)},
      {"^--[push-state|pop-state|dependency-file|compress-debug]", likely(binutils_too_old)},
  };
  return by_rules(rules, seen.event.name, seen);
}

Causes of_compile_error(const Sighting& seen) {
  if (seen.event.source.empty()) return {};
  if (Causes causes = of_changed_parameters(seen)) return causes;
  if (Causes causes = by_rules(place_rules(), seen.event.source, seen)) return causes;
  static const Rules by_types{
      {"[at|c10|torch]::[DeprecatedTypeProperties|ScalarType|Type~]|~TH[|Cuda|Float|C][Tensor|State]~",
       likely(extension_for_other_torch)},
      {"~[nvinfer1|nvonnxparser]::|~cudnn*_t~|cudnn*: error: too [few|many] arguments", likely(library_api_mismatch)},
      {"undeclared identifier 'noinline'", likely(clang_too_old_for_toolkit),
       "--cuda-gpu-arch=|when compiling for sm_"},
      {"mismatched argument pack lengths while expanding 'std::is_|'noinline'*undeclared|"
       "undeclared identifier 'noinline'",
       likely(host_compiler_too_new)},
      {"_M_set_sharable()*without object", likely(toolkit_too_old)},
      {"[expected primary-expression before '<'|expected primary-expression before '>'|C2059*'<'|"
       "expected expression]",
       likely(cuda_source_compiled_as_host), "<<<"},
  };
  return by_rules(by_types, seen.line.plain, seen);
}

}  // namespace kitprobe
