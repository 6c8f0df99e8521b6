#include "probe/diagnose/log/log_findings.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

using enum Code;

// How to confirm a cause on the machine that failed.
std::string_view test_for(Code code) {
  switch (code) {
    case nvcc_not_on_path:
      return "`kitprobe scan` lists a toolkit";
    case toolkit_missing:
      return "`kitprobe scan` lists no toolkit";
    case toolkit_too_old:
      return "`nvcc --version` shows an older release than the project names";
    case nccl_network_failed:
      return "the run works on one node, or NCCL_DEBUG=INFO shows a failed connection";
    case nccl_peer_access_failed:
      return "it works with NCCL_P2P_DISABLE=1";
    case no_kernel_image:
      return "`cuobjdump -lelf` lists no code for the GPU's architecture";
    case toolkit_layout_unexpected:
      return "`kitprobe scan --json` gives other directories for the toolkit than the build uses";
    case path_unsupported:
      return "the verbose build shows a path with a space that is not quoted";
    case arch_removed:
      return "`nvcc --list-gpu-arch` begins above it";
    case arch_too_new:
      return "`nvcc --list-gpu-arch` ends below it, or is itself unknown";
    case cuda_api_removed:
      return "`nvcc --version` shows a newer release than the project names";
    case toolkits_mixed:
      return "the verbose build shows the directories of two toolkits, or `which -a nvcc ptxas` does";
    case library_cuda_mismatch:
      return "`kitprobe scan` lists no toolkit of the version in the library's name";
    case library_api_mismatch:
      return "`grep -rw` finds that name nowhere in the project, and a library's manual has it";
    case not_a_fault:
      return "`kitprobe validate` passes, and the project fails in the same way on another machine";
    case library_not_linked:
      return "the verbose build's link line has no -l for that library";
    case library_missing:
    case tensorrt_missing:
      return "`kitprobe scan -v`, or the package manager, does not list it";
    case runtime_library_not_found:
      return "the file is on the disk, and `ldd` on the program does not find it";
    case library_version_mix:
    case libstdcxx_runtime_too_old:
      return "`LD_DEBUG=libs` shows it loaded from another directory than was meant";
    case host_compiler_mixed:
      return "`readelf -p .comment` shows two compilers among the objects";
    case host_compiler_too_old:
      return "`c++ --version` shows an older compiler than the project names";
    case glibc_too_old:
      return "`ldd --version` shows an older glibc than the symbol's";
    case cmake_too_old:
      return "`cmake --version` shows a CMake from before the toolkit";
    case cxx11_abi_mismatch:
      return "`nm -DC` shows that function in its library, with another std::string";
    case extension_for_other_torch:
    case python_packages_mismatch:
    case torch_cuda_mismatch:
      return "`python -m pip list` shows other releases than the package was built for";
    case python_module_missing:
      return "`python -m pip list` does not show it";
    case sources_incomplete:
      return "`git submodule status` shows a line that starts with -";
    case gpu_out_of_memory:
      return "`nvidia-smi` shows the GPU's memory nearly full as it fails";
    case shared_memory_too_small:
      return "`df -h /dev/shm` shows only a few megabytes";
    case dll_missing:
      return "`dumpbin /dependents` lists a DLL that `where` does not find";
    case driver_too_old:
      return "`nvidia-smi` shows an older CUDA version than the program's";
    case devices_hidden:
      return "`printenv CUDA_VISIBLE_DEVICES` shows a value that names no GPU";
    case container_without_gpu:
      return "`nvidia-smi` works on the host, and not in the container";
    case gpu_missing:
      return "`lspci` shows no GPU";
    case driver_not_loaded:
      return "`lsmod` shows no nvidia module";
    case nouveau_bound:
      return "`lsmod` shows nouveau";
    case driver_library_mismatch:
      return "`nvidia-smi` reports a version mismatch";
    case uvm_missing:
      return "`ls /dev/nvidia-uvm` finds nothing";
    default:
      return "`kitprobe scan` reports it";
  }
}

Finding finding_of(const Causes& causes, const std::string& line) {
  Finding finding = general_finding(causes.codes.front(), line).causing(Exit::broken);
  if (!causes.message.empty()) finding.message = causes.message;
  if (!causes.fix.empty()) finding.fix = causes.fix;
  finding.confidence = causes.confidence;
  finding.severity = Severity::note;
  return finding;
}

Finding without_a_cause(const LogSummary& log) {
  if (log.has_failed)
    return general_finding(cause_unknown, log.error).saying("The log's first error is not a known toolchain fault.");
  const char* error = log.error.empty() ? "no error" : "nothing that is surely an error";
  return {cause_unknown, fmt::format("The log shows {}, and so not a known toolchain fault.", error), log.error,
          give_whole_output, Severity::note};
}

}  // namespace

Findings findings_of(const LogSummary& log) {
  Findings found{log.causes ? finding_of(log.causes, log.error) : without_a_cause(log)};
  if (log.causes.blames_toolchain()) found[0].severity = log.has_failed ? Severity::error : Severity::warning;
  if (!log.causes) found[0].confidence = Confidence::certain;

  std::vector<Code> others(log.causes.codes.begin() + (log.causes ? 1 : 0), log.causes.codes.end());
  if (!log.facts.is_of_windows) std::erase(others, cuda_path_variable_missing);
  if (!others.empty()) {
    const Strings names = map_to(others, [](Code code) { return std::string(name_of(code)); });
    found[0].evidence += fmt::format("\nThe log alone does not rule out {}{}.", join(names, ", "),
                                     others.size() > 1 ? "; `kitprobe scan` on its machine does" : "");
    found.push_back(finding_of(maybe(others.front()), fmt::format("It is this one if {}.", test_for(others.front()))));
  }
  if (log.later_causes) found.push_back(finding_of(log.later_causes, log.later_error));
  if (const std::string facts = text_of(log.facts); !facts.empty())
    found[0].evidence = std::string(trim(found[0].evidence + "\nThe log shows " + facts + "."));
  return found;
}

}  // namespace kitprobe
