// Every project words its own checks. What they have in common is a product's name and a kind of complaint.

#include "probe/diagnose/log/causes.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

using enum Code;

struct ProductRow {
  Phrase names;
  Causes missing;
  Causes too_old;
  Causes too_new;
  Causes mismatched;
};

// The first that a line names is meant, so a library comes before CUDA, which its messages often name too.
const std::vector<ProductRow>& products() {
  static const std::vector<ProductRow> rows{
      {"~bazel~", {}, likely(bazel_version_mismatch), likely(bazel_version_mismatch), likely(bazel_version_mismatch)},
      {"nvidia-container-[runtime|toolkit|cli]|nvidia-ctk|nvidia-docker|nvidia-cdi|runtime 'nvidia'|nvidia runtime",
       likely(container_runtime_unregistered)},
      {"~libdevice|~libnvvm", likely(libdevice_missing)},
      {"~nvToolsExt", likely(nvtoolsext_removed)},
      {"~cudnn", likely(library_missing), likely(library_api_mismatch), likely(library_api_mismatch),
       likely(cudnn_version_mix)},
      {"~tensorrt|~nvinfer", likely(tensorrt_missing), likely(library_api_mismatch), likely(library_api_mismatch),
       likely(library_version_mix)},
      {"~rocm|~hip[cc|config|blas|blaslt|sparse|rand|fft|cub|solver|rtc|]~|"
       "~roc[blas|prim|thrust|rand|solver|sparse|minfo]~|~rccl~|~miopen~|amd_comgr|AMDDeviceLibs|hsa-runtime",
       likely(rocm_missing)},
      {"~[lib|][nccl|cutensor|nvshmem|cublas|cublasLt|cufft|curand|cusparse|cusolver|nvrtc|cupti|nvjpeg|cufile|"
       "optix]~",
       likely(library_missing),
       likely(library_api_mismatch),
       {},
       likely(library_version_mix)},
      {"~[cutlass|submodule|submodules]~|~third?party~", likely(sources_incomplete)},
      {"~[cicc|cudafe++|fatbinary|nvlink|cuobjdump|nvdisasm]~", likely(toolkit_incomplete)},
      {"~ptxas~", likely(libdevice_missing, toolkit_incomplete), likely(toolkit_too_old)},
      {"~nvidia-smi~", maybe(container_without_gpu, gpu_missing)},
      {"~[nvidia|cuda|gpu|display] driver",
       likely(gpu_missing, container_without_gpu, driver_not_loaded),
       likely(driver_too_old),
       {},
       likely(driver_library_mismatch)},
      {"~[compute|cuda|device|minimum] capabilit", {}, likely(arch_lacks_feature, no_kernel_image)},
      {"~nvml~", likely(driver_library_missing, container_without_gpu)},
      {"~[cuda|cuda-capable|cuda capable|nvidia|supported|compatible] [device|gpu]|~gpu[s|]~",
       maybe(gpu_missing, container_without_gpu, devices_hidden)},
      {"~c++[ |][14|17|20]~", {}, likely(standard_too_old, host_compiler_too_old)},
      {"~[cl|cl.exe|nmake|link.exe|rc.exe|vcvarsall.bat|vcvars64.bat]~", likely(vcvars_missing, vs_cpp_tools_missing)},
      {"~windows sdk", likely(windows_sdk_missing)},
      {"~visual [studio|c++]|~msvc~|~msbuild~", likely(vs_cpp_tools_missing), likely(host_compiler_too_old),
       likely(msvc_too_new)},
      {"~[gcc|g++|cc1plus|cc1|clang|clang++|gnu]~|^[cc|c++]$|~[c|c++|cxx|host] compiler", likely(compiler_missing),
       likely(host_compiler_too_old), likely(host_compiler_too_new)},
      {"~[binutils|assembler]~", likely(compiler_missing), likely(binutils_too_old)},
      {"~glibc~", {}, likely(glibc_too_old)},
      {"~cuda [binary|extension|extensions|kernels|ops]~", maybe(python_module_missing, framework_without_cuda)},
      {"~cuda[_|]cudart|CUDA_INCLUDE_DIRS|~cudart~|cuda_runtime.h|~cuda.h~",
       likely(toolkit_layout_unexpected, toolkit_missing)},
      {"~CUDA_[HOME|PATH]~", likely(toolkit_missing, nvcc_not_on_path)},
      {"~nvcc~|~cuda~|~cudatoolkit",
       likely(nvcc_not_on_path, toolkit_missing),
       likely(toolkit_too_old),
       {},
       likely(toolkits_mixed, torch_cuda_mismatch)},
      {"~[ninja|gmake|gnu make]~|^make$", likely(generator_missing)},
      {"~cmake~", likely(cmake_missing), likely(cmake_too_old), likely(cmake_too_new)},
      {"~python[3|libs|]~*~[development|headers|include|libraries]|~PythonLibs", likely(python_headers_missing)},
      {"~[pytorch|torch]~",
       {},
       likely(extension_for_other_torch, python_packages_mismatch),
       likely(extension_for_other_torch),
       likely(extension_for_other_torch, python_packages_mismatch)},
      {"~[jax|jaxlib|triton|numpy|tensorflow|protobuf|transformers|python]~",
       {},
       likely(python_packages_mismatch),
       likely(python_packages_mismatch),
       likely(python_packages_mismatch)},
  };
  return rows;
}

struct Complaint {
  Causes ProductRow::* causes;
  Phrase words;
};

const std::vector<Complaint>& complaints() {
  static const std::vector<Complaint> rows{
      {&ProductRow::too_new,
       "too [new|recent]|[later|newer|greater|higher] than *[not supported|unsupported]|greater than the maximum|"
       "[not|n't] support*[later|newer|greater|higher] than|or [older|earlier|lower|below]~|"
       "must be [less|lower|older] than"},
      {&ProductRow::too_old,
       "too [old|low]|~outdated|at least|[or|and] [higher|later|newer|above|greater]|minimum *[version|required]|"
       ">=[ |][v|]{#}|{#}+[ |.|$]|[older|lower|less] than|[upgrade|update] [to|your]|"
       "[requires|require|needs] [a |][newer|later]|[requires|needs] version {#}|unsuitable version"},
      {&ProductRow::mismatched,
       "mismatch|[not|n't] match|incompatible|not compatible|[compiled|built] [with|against|for] *{#}*~but~*{#}|"
       "different *version|inconsistent"},
      {&ProductRow::missing,
       "not [be |]found|NOTFOUND|[not|n't|unable to|failed to] [find|locate|detect]|"
       "not [installed|set|defined|detected|available|exist]|[is|are] missing|~missing: |"
       "~no *~[found|detected|available]|~no such file|[is|are] required|requires [cudnn|nccl|cuda|tensorrt]|"
       "must be [installed|set|available]|please [install|set|specify]"},
  };
  return rows;
}

Causes about(const PlainText& subject, Causes ProductRow::* complaint) {
  const ProductRow* row =
      first_where(products(), [&](const ProductRow& one) { return one.names.is_in(subject) && one.*complaint; });
  return row == nullptr ? Causes() : row->*complaint;
}

// The complaint must stand near the product's name, and one about a release must have a number.
Causes in_sentence(std::string_view sentence, const Complaint& complaint) {
  const bool is_of_release = complaint.causes != &ProductRow::missing;
  static const Phrase has_release = " [v|]{#}|[>=|(]{#}|too [old|new]|version";
  const PlainText whole(sentence);
  if (!complaint.words.is_in(whole) || (is_of_release && !has_release.is_in(whole))) return {};
  const std::size_t reach = is_of_release ? 16 : 7;
  const Strings words = map_to(split(sentence, " "), [](std::string_view word) { return std::string(word); });
  for (auto first = words.begin(); first != words.end(); ++first) {
    const auto left = static_cast<std::size_t>(words.end() - first);
    const PlainText part(join(Strings(first, first + static_cast<std::ptrdiff_t>(std::min(reach, left))), " "));
    if (Causes causes = complaint.words.is_in(part) ? about(part, complaint.causes) : Causes()) return causes;
  }
  return {};
}

// A product's name in the path of a script, or in CMake's own words, is not what the message is about.
PlainText message_of(const LogLine& line) {
  std::string_view text = line.plain.text;
  if (line.is_of_cmake_error) text = before(after(text, "): ").value_or(after(text, ": ").value_or("")), "Call Stack");
  // The tool that prints an error is not what the error is about.
  if (const auto own = after(text, ": error: ")) text = *own;
  text = after(text, "NCCL WARN ").value_or(text);
  std::string kept;
  for (std::string_view word : split(text, " ")) {
    if (word.starts_with("http") || word.starts_with('.') || contains(word, "//")) continue;
    if (contains(word, "/") && !contains(word, "/bin/") && !contains(word, "/lib")) continue;
    word.remove_prefix(word.find_last_of("/\\") + 1);
    static const Phrase is_a_name = "^CMAKE_|.[py|cmake|c|cc|cpp|cu|o]~|torch.";
    if (!is_a_name.is_in(PlainText(word))) kept.append(word).append(" ");
  }
  return PlainText(kept);
}

}  // namespace

Causes of_missing_product(const Sighting& seen) {
  const std::string& name = seen.event.name;
  const bool is_package = seen.event.kind == Event::Kind::missing_package;
  static const Phrase is_of_wrong_release = "unsuitable version|compatible with requested version";
  const PlainText subject(name.substr(name.find_last_of("/\\") + 1));
  static const Phrase needs_exact_cuda = "Could NOT find CUDA*required is exact version";
  if (seen.says(needs_exact_cuda)) return likely(library_cuda_mismatch, findcuda_other_toolkit);
  if (is_package && seen.says(is_of_wrong_release)) {
    const Causes causes = about(subject, &ProductRow::too_old);
    return causes ? causes : likely(library_api_mismatch);
  }
  if (const auto target = after(name, "CUDA::")) {
    if (Causes causes = of_release(NameKind::library, *target, seen.facts); causes && !contains(name, "nvToolsExt"))
      return causes;
    // If no toolkit was looked for, or the name is misspelt, the project is at fault.
    static const Phrase has_toolkit = "Found CUDAToolkit";
    if (*target == "nvToolsExt") return likely(nvtoolsext_removed);
    if (*target == "nvtx3" || *target == "cuFile") return likely(cmake_too_old, library_missing);
    if (!known_name(NameKind::library, *target)) return {};
    return seen.is_near(has_toolkit) ? likely(library_missing) : maybe(library_missing, not_a_fault);
  }
  static const Rules by_what_is_missing{
      {"Could NOT find CUDA*missing:*[CUDA_NVCC_EXECUTABLE|CUDA_TOOLKIT_ROOT_DIR]",
       likely(nvcc_not_on_path, toolkit_missing)},
      {"Could NOT find CUDA[ |Toolkit ](missing:", likely(toolkit_layout_unexpected, toolkit_incomplete)},
      {"Could NOT find Python*missing:*[INCLUDE|LIBRAR|Development]", likely(python_headers_missing)}};
  if (Causes causes = by_rules(by_what_is_missing, seen.line.plain, seen)) return causes;
  if (Causes causes = about(PlainText(before(subject.text, "::")), &ProductRow::missing)) return causes;
  if (!is_package) return {};
  return likely(library_missing)
      .saying(fmt::format("CMake does not find {}.", name),
              "Install its development package, or add its directory to CMAKE_PREFIX_PATH.");
}

Causes of_complaint(const Sighting& seen) {
  using enum Event::Kind;
  static const Phrase is_a_check = "#error|# error|static?assert|C1189|C2338";
  static const Phrase is_an_error =
      "please|must~|[is|are] required|requires|not supported|unsupported|mismatch|too old|incompatible";
  const Event::Kind kind = seen.event.kind;
  if (kind == compile_error
          ? !seen.says(is_a_check)
          : kind != error && kind != remark && kind != exception && (kind != none || !seen.says(is_an_error)))
    return {};
  // A message says its cause first, and then gives advice that names other products.
  const PlainText message = message_of(seen.line);
  const std::string sentences = replace_all(replace_all(message.text, ". ", "\n"), "! ", "\n");
  for (const std::string_view sentence : lines_of(sentences)) {
    for (const Complaint& complaint : complaints()) {
      Causes causes = in_sentence(sentence, complaint);
      if (!causes) continue;
      // A line that is no exception and no failed check may be advice, or a remark on the way.
      if (kind != exception && kind != compile_error && !seen.line.is_of_cmake_error)
        causes.confidence = Confidence::possible;
      return causes;
    }
  }
  static const Phrase lacks_variables = "but they are set to NOTFOUND";
  if (seen.says(lacks_variables)) return likely(library_missing);
  // Configuring looks for little but libraries.
  static const Phrase of_configure = "^configure: error|^CMake Error*(message):";
  static const Phrase lacks_something = "not found|[not|n't|unable to|failed to] [find|locate]";
  return seen.says(of_configure) && lacks_something.is_in(message) ? maybe(library_missing, sources_incomplete)
                                                                   : Causes();
}

}  // namespace kitprobe
