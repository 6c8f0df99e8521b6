#include "probe/diagnose/logs.h"

#include <algorithm>
#include <array>

#include "toolchains/host/text.h"

namespace kitprobe {
namespace {

struct Symptom {
  std::string_view fragment;
  Code code;
  std::string_view message;
  std::string_view fix;
};

// clang-format off
constexpr auto symptoms = std::to_array<Symptom>({
    {"unsupported Microsoft Visual Studio version", Code::msvc_too_new, "nvcc refuses this MSVC.",
     "Use another toolset, or a newer toolkit; `kitprobe kits` lists the pairs."},
    {"STL1002", Code::msvc_stl_needs_newer_cuda, "MSVC's library refuses this toolkit as too old.",
     "Use an older toolset, or a newer toolkit; `kitprobe kits` lists the pairs."},
    {"No CUDA toolset found", Code::vs_integration_missing, "MSBuild has no files for the toolkit.",
     "Use Ninja, or add cuda=ROOT to the preset's toolset."},
    {"Cannot find compiler 'cl.exe' in PATH", Code::vcvars_missing, "The build runs without MSVC's environment.",
     "Run it in a developer prompt, or let `kitprobe setup` write a preset that carries that environment."},
    {"LNK1104: cannot open file 'kernel32.lib'", Code::vcvars_missing, "The build runs without MSVC's environment.",
     "Run it in a developer prompt, or let `kitprobe setup` write a preset that carries that environment."},
    {"unsupported GNU version", Code::host_compiler_too_new, "nvcc refuses this GCC as too new.",
     "Use an older compiler, or a newer toolkit; `kitprobe kits` lists the pairs."},
    {"unsupported clang version", Code::host_compiler_too_new, "nvcc refuses this clang as too new.",
     "Use an older compiler, or a newer toolkit; `kitprobe kits` lists the pairs."},
    {"exception specification is incompatible with that of previous function", Code::glibc_math_clash,
     "The toolkit's math header clashes with glibc's.", "Use a newer toolkit, or a compiler with an older sysroot."},
    {"undefined reference to `std::filesystem::", Code::stdcxxfs_missing, "std::filesystem is not linked.",
     "Add -lstdc++fs to CMAKE_CXX_STANDARD_LIBRARIES and CMAKE_CUDA_STANDARD_LIBRARIES, or use GCC 9 or later."},
    {"/libstdc++.so: undefined reference to", Code::host_compiler_mixed, "The link takes another compiler's libstdc++.",
     "Give CMAKE_C_COMPILER, CMAKE_CXX_COMPILER and CMAKE_CUDA_HOST_COMPILER the drivers of one install."},
    {"CUDA compiler and CUDA toolkit headers are incompatible", Code::header_version_mismatch,
     "nvcc reads another toolkit's headers.", "Take that toolkit's folder off CPATH and the -I flags."},
    {"is not defined for option 'std'", Code::standard_too_new, "nvcc does not know this C++ standard.",
     "Lower CMAKE_CUDA_STANDARD, or use a newer toolkit."},
    {"is set to \"native\", but no", Code::native_without_gpu, "The architecture is `native`, and no GPU answers.",
     "Write numbers in CMAKE_CUDA_ARCHITECTURES."},
    {"No CMAKE_CUDA_COMPILER could be found", Code::nvcc_not_on_path, "CMake finds no nvcc.",
     "Set CMAKE_CUDA_COMPILER in the preset, or let `kitprobe setup` write one."},
    {"Killed signal terminated program", Code::build_out_of_memory, "A compiler was killed, as when memory runs out.",
     "Use fewer `--jobs`."},
    {"died due to signal 9", Code::build_out_of_memory, "A compiler was killed, as when memory runs out.",
     "Use fewer `--jobs`."},
    {"version `GLIBCXX_", Code::libstdcxx_runtime_too_old, "The loader takes an older libstdc++ than the compiler's.",
     "Take the old one off LD_LIBRARY_PATH, or add the compiler's library folder to CMAKE_BUILD_RPATH."},
    {"version `CXXABI_", Code::libstdcxx_runtime_too_old, "The loader takes an older libstdc++ than the compiler's.",
     "Take the old one off LD_LIBRARY_PATH, or add the compiler's library folder to CMAKE_BUILD_RPATH."},
    {"cannot open shared object file", Code::runtime_library_not_found, "The loader cannot find a library.",
     "Add its folder to CMAKE_BUILD_RPATH, or to LD_LIBRARY_PATH."},
});
// clang-format on

// The log's lines as their tools wrote them. In a message of its own, CMake indents by two spaces and wraps, and ends
// each of a compiler's lines with an empty one.
Strings unwrapped_lines(std::string_view log) {
  Strings lines;
  bool in_message = false;
  bool goes_on = false;
  for (; !log.empty(); log = after(log, "\n").value_or("")) {
    const std::string_view line = before(log, "\n");
    const std::string_view text = trim(line);
    const bool is_wrapped = in_message && line.starts_with("  ") && !line.starts_with("   ");
    if (goes_on && is_wrapped && !text.empty()) {
      lines.back().append(" ").append(text);
    } else if (!text.empty()) {
      lines.emplace_back(text);
    }
    if (!text.empty() && !line.starts_with(' ')) in_message = line.starts_with("CMake ");
    goes_on = !text.empty() && (is_wrapped || line.starts_with("CMake "));
  }
  return lines;
}

std::string shortened(const std::string& line) {
  constexpr std::size_t longest = 600;
  return line.substr(0, longest);
}

}  // namespace

std::string first_error_in(std::string_view log) {
  const std::array<Strings, 3> by_preference{{
      {": error", "fatal error", "nvcc fatal", "ptxas fatal", "nvlink fatal", "nvcc error", "undefined reference",
       ": cannot find", "No space left"},
      {"CMake Error"},
      {"error", "Error", "ERROR", "FAILED"},
  }};
  const Strings lines = unwrapped_lines(log);
  for (const Strings& marks : by_preference) {
    for (const std::string& line : lines) {
      const auto is_in_line = [&](const std::string& mark) { return contains(line, mark); };
      if (!line.starts_with("#$") && std::ranges::any_of(marks, is_in_line)) return shortened(line);
    }
  }
  return lines.empty() ? "" : excerpt(lines.back());
}

std::optional<Finding> known_cause_in(std::string_view log) {
  for (const std::string& line : unwrapped_lines(log)) {
    for (const Symptom& symptom : symptoms) {
      if (!contains(line, symptom.fragment)) continue;
      return Finding{symptom.code, std::string(symptom.message), shortened(line), std::string(symptom.fix)}.causing(
          Exit::broken);
    }
  }
  return std::nullopt;
}

}  // namespace kitprobe
