// What it means that the linker or the loader lacks a symbol or a library, by who owns that name.

#include <boost/core/demangle.hpp>

#include "probe/diagnose/log/causes.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

using enum Code;

constexpr const char* with_strings = "__cxx11|abi:cxx11|std::string|std::basic_string";

// For the linker and the loader alike. The names are demangled.
const Rules& symbol_rules() {
  static const Rules rules{
      {"", surely(library_not_linked), "DSO missing from command line"},
      {"@GLIBC_PRIVATE", likely(sysroot_mismatch)},
      {"@GLIBC_{#}", likely(sysroot_mismatch, glibc_too_old)},
      {"@[GLIBCXX|CXXABI]_{#}", likely(host_compiler_mixed, libstdcxx_runtime_too_old)},
      {"__cudaRegisterLinkedBinary|__fatbinwrap_|__nv_module_id", surely(device_link_missing)},
      {"^std::[experimental::|]filesystem::", likely(stdcxxfs_missing)},
      {"^[c10|at|torch|caffe2|tensorflow|tsl]::*[std::string|std::basic_string]",
       likely(cxx11_abi_mismatch, extension_for_other_torch)},
      {"^iJIT_", likely(python_packages_mismatch)
                     .saying("PyTorch needs a function that MKL 2024.1 dropped.",
                             "Install `mkl<2024.1`, or PyTorch's own wheel.")},
  };
  return rules;
}

// A file that was linked against one build of a library has met another.
const Rules& loader_rules() {
  static const Rules rules{
      {"^[c10|at|torch|caffe2]::*[__cxx11|abi:cxx11]", likely(extension_for_other_torch, cxx11_abi_mismatch)},
      {"~[c10|at|torch|caffe2]::|^THP|^THC|pybind11::detail::type_caster<at", likely(extension_for_other_torch)},
      {"^[tensorflow|tsl]::*[__cxx11|abi:cxx11]", likely(cxx11_abi_mismatch, python_packages_mismatch)},
      {"^tensorflow::*[NewString|StrCat|DebugString]",
       likely(cxx11_abi_mismatch, python_packages_mismatch)},  // these return a std::string
      {"^tensorflow::", likely(python_packages_mismatch, cxx11_abi_mismatch)},
      {"~[tensorflow|tsl|xla|absl]::|^[_|]Py", likely(python_packages_mismatch)},
      {"^__cuda[PopCall|PushCall|RegisterFatBinaryEnd]", likely(torch_cuda_mismatch, toolkits_mixed)},
      {"cudnn", likely(cudnn_version_mix)},
      {"^__nvJitLink|^nccl|^cublas|^cupti|^cusparse|^cusolver|gemm|^hsa_|^hip|^roc|^amd_comgr|^ucp_|^ucs_|^nvml",
       likely(library_version_mix)},
      {"^[std::|__cxa_]", likely(libstdcxx_runtime_too_old, host_compiler_mixed)},
      {"version ", likely(library_version_mix)},
  };
  return rules;
}

const Rules& linker_rules() {
  static const Rules rules{
      {"ExecutionProvider_[CUDA|Tensorrt]", likely(framework_without_cuda, library_not_linked)},
      {"", likely(device_link_missing), "nvlink [error|fatal]|Unresolved extern function"},
      {"^[c10|at|torch|caffe2|tensorflow]::*[__cxx11|abi:cxx11]", likely(cxx11_abi_mismatch, library_not_linked)},
      {"^[cv|google|boost|YAML|pcl|ceres|absl|fmt]::*[__cxx11|abi:cxx11|std::string]",
       maybe(cxx11_abi_mismatch, library_not_linked)},
      {"^__std_", likely(host_compiler_mixed), "LNK20"},
      {"^std::[cout|cerr|ios_base::Init|basic_ostream|ostream|terminate|allocator]|^operator [new|delete]|"
       "^__gxx_personality|^__cxa_[begin|end|guard|allocate|throw$]",
       likely(library_not_linked)
           .saying("The C++ library is not linked.", "Link with the C++ driver, or add -lstdc++.")},
      {"^Ort|^[cv|google|boost|YAML|pcl|ceres|absl|fmt|tbb|c10|at|torch]::|"
       "^[MPI|ompi|omp|GOMP|__kmpc|cblas|pthread|shm|Py]_|^Py[A|B|C|D|E|F|G|I|L|M|O|T|U]|^create[Infer|NvOnnx]|"
       "NvInfer|^[av|avcodec|avformat|sws|png|jpeg|H5|SSL|curl|numa|ibv|z|gz]_|^[cudnn|nccl|hip|npp]|"
       "^dl[open|sym|close|error]$|^gl[fw|ew|ut]|^[s|d|c|z]gemm_$",
       likely(library_not_linked)},
  };
  return rules;
}

// The names are without `lib` and without an ending.
const Rules& link_library_rules() {
  static const Rules rules{
      {"", likely(platform_mismatch), "skipping incompatible"},
      {"^[cuda|nvidia-ml]$", likely(driver_link_library_missing)},
      {"^[cudart|cudart_static|cudadevrt|culibos]$", likely(toolkit_layout_unexpected, toolkit_missing)},
      {"^stdc++$", likely(clang_gcc_without_libstdcxx, compiler_missing)},
      {"^[crt1|crti|Scrt1|crtbegin|gcc|gcc_s|c]$|^/[usr/|]lib64/lib[c|pthread]",
       likely(compiler_missing, sysroot_mismatch)},
      {"^python{#}", likely(python_headers_missing)},
      {"^[kernel32|user32|ucrt|libucrt|uuid]", likely(vcvars_missing, windows_sdk_missing)},
      {"^[msvcrt|msvcprt|cmt|cpmt|oldnames]", likely(vcvars_missing)},
      {"^[torch_cuda|c10_cuda]", likely(framework_without_cuda, extension_for_other_torch)},
      {"^[amdhip64|hip|roc|rccl|MIOpen|hsa]", likely(rocm_missing)},
      {"^[nvparsers|nvcaffe_parser]", likely(tensorrt_missing), "-lnvinfer"},
      {"^[nvparsers|nvcaffe_parser]", likely(library_api_mismatch, tensorrt_missing)},
      {"^[nvinfer|nvonnxparser]", likely(tensorrt_missing)},
      {"^nvToolsExt", likely(nvtoolsext_removed)},
      {"^[dl|rt|pthread|m|util]$", likely(sysroot_mismatch), "needed by"},
      {"^[cublas_device|nvgraph|nppi]$", likely(cuda_api_removed)},  // gone before the oldest release in the tables
  };
  return rules;
}

const Rules& shared_library_rules() {
  static const Rules rules{
      {"libnvidia-ml.so", likely(driver_library_missing), "nvidia-container-cli"},
      {"libcuda.so$|libnvidia-ml.so$", likely(driver_library_missing, container_without_gpu, gpu_missing)},
      {"libcuda.so|libnvidia-ml.so|~nv[cuda|ml].dll",
       likely(container_without_gpu, gpu_missing, driver_library_missing, driver_not_loaded)},
      {"libnvidia-|libnvcuvid|libnvoptix", likely(driver_library_missing)},
      {"libnvvm", likely(toolkit_incomplete), "^cicc: "},
      {"~[lib|]nvvm", likely(libdevice_missing)},
      {"~[lib|]nv[infer|onnxparser]", likely(tensorrt_missing)},
      {"libtorch_cuda_[cu|cpp].so|libtorch_python.so.|libcaffe2", likely(extension_for_other_torch)},
      {"lib[torch|c10]_[cuda|hip].so", likely(framework_without_cuda, extension_for_other_torch)},
      {"lib[amdhip64|hip|roc|rccl|MIOpen|hsa]|~amdhip64", likely(rocm_missing, runtime_library_not_found)},
      {"~[cu|nvrtc|npp|nvJitLink]*64_*.dll|~cu[tensor|sparselt|dss].dll", likely(cuda_dll_not_on_path)},
      {".dll$|.pyd$", likely(dll_missing)},
      {"lib[cudart|cublas|cufft|cusparse|cusolver|nvrtc]*.so.{#}",
       likely(runtime_library_not_found, library_cuda_mismatch)},
      {".so|.dylib", likely(runtime_library_not_found)},
  };
  return rules;
}

// A log may cut a long symbol short. Its scopes can still be read then, as each follows its length.
std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  if (std::string whole = boost::core::demangle(symbol.c_str()); whole != symbol) return whole;
  std::string scopes = symbol.starts_with("_ZNSt") || symbol.starts_with("_ZNKSt") ? "std::" : "";
  std::string_view rest = std::string_view(symbol).substr(std::min(symbol.find_first_of("0123456789"), symbol.size()));
  for (;;) {
    const std::size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
    const auto length = static_cast<std::size_t>(parse_int(rest.substr(0, digits)).value_or(0));
    if (length == 0 || digits + length > rest.size()) return scopes + std::string(rest);
    scopes.append(rest.substr(digits, length)).append("::");
    rest.remove_prefix(digits + length);
  }
}

// A symbol of CUDA's or of the system's, which the tables know.
Causes of_known_symbol(const std::string& symbol, const KnownName& known, const Sighting& seen) {
  const bool is_loaded = seen.event.kind == Event::Kind::undefined_when_loaded;
  const LogFacts& facts = seen.facts;
  if (known.product == Product::gcc && known.library == "stdc++" && !known.absent_in.empty()) {
    return (is_loaded ? likely(libstdcxx_runtime_too_old) : likely(host_compiler_mixed))
        .saying(fmt::format("An object needs `{}` of GCC {}, and meets an older libstdc++.", demangled(symbol),
                            known.first.major()));
  }
  if (known.product == Product::glibc && known.library == "c" && !known.absent_in.empty()) {
    return (is_loaded ? likely(glibc_too_old) : likely(sysroot_mismatch, glibc_too_old))
        .saying(fmt::format("An object needs `{}` of glibc {}, and meets an older one.", symbol, known.first));
  }
  if (!facts.cuda.empty() && !facts.cuda_of_findcuda.empty() && facts.cuda.first(2) != facts.cuda_of_findcuda)
    return likely(findcuda_other_toolkit);
  // The compiler knew the name, or it would not have got this far. So where releases differ in it, two have met.
  const bool has_changed = !known.absent_in.empty() || !known.removed_in.empty();
  static const Phrase lacks_runtime =
      "undefined *[cudaFree|cudaMalloc|cudaMemcpy|cudaGetErrorString|__cudaRegisterFunction|"
      "__cudaUnregisterFatBinary|cublasCreate_v2|cuInit|cuGetErrorString|cudnnCreate][~$|']";
  if (has_changed && known.product == Product::cuda && !seen.is_near(lacks_runtime)) {
    if (known.library == "cuda" && is_loaded) return likely(driver_too_old, library_not_linked);
    if (known.library != "cuda")
      return is_loaded ? likely(library_version_mix, library_cuda_mismatch)
                       : likely(toolkits_mixed, library_not_linked);
  }
  if (known.library.empty()) return {};
  // If the library were not linked, its commonest functions would be missing too.
  const bool may_be_too_old = known.product == Product::cuda && !seen.is_near(lacks_runtime);
  return (may_be_too_old ? likely(library_not_linked, toolkits_mixed) : likely(library_not_linked))
      .saying(fmt::format("`{}` is in {}, which is not linked.", symbol, known.library),
              fmt::format("Add -l{} after the objects that use it.", known.library));
}

}  // namespace

Causes of_undefined_symbol(const Sighting& seen) {
  const bool is_loaded = seen.event.kind == Event::Kind::undefined_when_loaded;
  std::string symbol = seen.event.name;
  if (symbol.starts_with("__imp_")) symbol.erase(0, 6);
  const PlainText name(demangled(symbol));
  if (Causes causes = by_rules(symbol_rules(), name, seen)) {
    const bool has_filesystem_built_in = causes.codes.front() == stdcxxfs_missing && seen.facts.gcc >= Version{9} &&
                                         !contains(name.text, "experimental");
    return has_filesystem_built_in ? likely(host_compiler_mixed) : causes;
  }
  static const Phrase has_a_version = "@lib*.so|version lib*.so";
  static const Phrase is_of_a_library = ".so*: [undefined reference|对]|^/usr/lib*undefined";
  if (seen.says(has_a_version) && !contains(lowercase(seen.line.text), "cudnn")) {
    if (is_loaded) return likely(library_version_mix);
    return seen.says(is_of_a_library) ? likely(library_cuda_mismatch, toolkits_mixed)
                                      : likely(toolkits_mixed, library_cuda_mismatch);
  }
  if (Causes causes = is_loaded ? by_rules(loader_rules(), name, seen) : Causes()) return causes;
  const auto known = known_name(NameKind::identifier, before(symbol, "("));
  if (Causes causes = known ? of_known_symbol(std::string(before(symbol, "(")), *known, seen) : Causes()) return causes;
  static const Phrase has_strings = with_strings;
  if (is_loaded && has_strings.is_in(name)) return maybe(cxx11_abi_mismatch, library_version_mix);
  if (is_loaded)
    return symbol.starts_with("_Z") || !contains(seen.event.detail, "/lib")
               ? maybe(library_not_linked, library_version_mix)
               : maybe(library_version_mix, library_not_linked);
  if (Causes causes = by_rules(linker_rules(), name, seen)) return causes;
  static const Phrase has_other_version = "@*_{#}";
  if (has_other_version.is_in(name)) return likely(library_version_mix);
  // Hardly any library is still built with the old std::string.
  static const Phrase has_old_strings = "std::string|std::basic_string<";
  if (has_old_strings.is_in(name)) return maybe(cxx11_abi_mismatch, not_a_fault);
  if (seen.says(is_of_a_library)) return maybe(library_version_mix, library_not_linked);
  if (name.text.starts_with("std::")) return maybe(host_compiler_mixed, library_not_linked);
  return maybe(not_a_fault, library_not_linked)
      .saying(
          "This looks like a mistake of the project's own: a function that nothing defines, or an object that is not "
          "linked.");
}

Causes of_link_library(const Sighting& seen) {
  std::string_view name = seen.event.name;
  static const Phrase is_an_output = ".[exe|obj|dll|pdb|exp]$";
  if (is_an_output.is_in(PlainText(name))) return {};
  if (!name.starts_with('/'))
    name = before(before(before(name.substr(name.find_last_of("/\\") + 1), ".so"), ".lib"), ".o");
  if (name.starts_with("lib") || name.starts_with("LIB")) name.remove_prefix(3);
  if (Causes causes = by_rules(link_library_rules(), name, seen)) return causes;
  const auto known = known_name(NameKind::library, name);
  if (known && !known->removed_in.empty()) {
    if (Causes causes = of_release(NameKind::library, name, seen.facts)) return causes;
  }
  if (contains(seen.line.text, "needed by")) return likely(runtime_library_not_found, library_missing);
  return Causes{{library_missing}, known ? Confidence::likely : Confidence::possible}.saying(
      fmt::format("The linker does not find the library {}.", name));
}

Causes of_shared_library(const Sighting& seen) {
  Causes causes = by_rules(shared_library_rules(), seen.event.name, seen);
  if (!causes || causes.codes.front() != runtime_library_not_found) return causes;
  return causes.saying(fmt::format("The loader cannot find {}.", seen.event.name));
}

}  // namespace kitprobe
