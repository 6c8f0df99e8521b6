#include "probe/diagnose/default_build.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/gpu_gates.h"
#include "toolchains/kits/host_gates.h"
#include "toolchains/model/advice.h"

namespace kitprobe {
namespace {

// The program of a value such as "ccache g++ -m64", whether or not it is there.
Path program_in(const Host& host, std::string_view value) {
  const Paths folders = host.environment.paths("PATH");
  const std::string_view command = trim(before(value, " -"));
  for (const std::string_view name : {value, command, after(command, "ccache ").value_or(command)}) {
    if (auto program = find_program(host.files, folders, name)) return *program;
  }
  return host.path(command);
}

// The program that a variable names, or else the first of `names` on PATH.
Path program_from(const Host& host, const char* variable, const Strings& names) {
  if (const std::string value(trim(host.environment.get(variable))); !value.empty()) return program_in(host, value);
  for (const std::string& name : names) {
    if (auto program = find_program(host.files, host.environment.paths("PATH"), name)) return *program;
  }
  return {};
}

// The last -ccbin counts. Activating a conda environment sets one in this way.
std::string ccbin_in(const Host& host, const char* variable) {
  const std::string flags = host.environment.get(variable);
  const Strings words = host.is_windows() ? windows_words(flags) : shell_words(flags);
  std::string named;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string_view flag = before(words[at], "=");
    if (flag != "-ccbin" && flag != "--compiler-bindir") continue;
    named = after(words[at], "=").value_or(at + 1 < words.size() ? std::string_view(words[at + 1]) : "");
  }
  return named;
}

Path host_compiler_of(const Host& host, const Toolkit& toolkit) {
  const char* usual = host.is_windows() ? "cl" : "gcc";
  const bool reads_variable = toolkit.version() >= Version{12, 5};  // 12.4 does not
  for (const std::string& named :
       {ccbin_in(host, "NVCC_APPEND_FLAGS"), host.environment.get("CUDAHOSTCXX"), ccbin_in(host, "CUDAFLAGS"),
        ccbin_in(host, "NVCC_PREPEND_FLAGS"), reads_variable ? host.environment.get("NVCC_CCBIN") : ""}) {
    if (named.empty()) continue;
    return find_program(host.files, {host.path(named)}, usual).value_or(program_in(host, named));
  }
  if (toolkit.is_scattered()) return {};      // Debian's nvcc has scripts that choose a compiler which fits
  Paths folders{toolkit.real_nvcc.parent()};  // which nvcc puts in front of PATH, and where people link an older GCC
  append(folders, host.environment.paths("PATH"));
  return find_program(host.files, folders, usual).value_or(Path());
}

const Toolkit* toolkit_at(const Host& host, const Inventory& inventory, const Path& path) {
  return first_where(inventory.toolkits,
                     [&](const Toolkit& one) { return !path.empty() && is_named_by(host, one, path); });
}

const Compiler* compiler_at(const Host& host, const Inventory& inventory, const Path& path) {
  return first_where(inventory.compilers,
                     [&](const Compiler& one) { return !path.empty() && one.answers_to(host.files, path); });
}

// nvcc looks for its profile, and so for its headers, beside the name that it was called by.
bool is_lone_link(const Files& files, const Path& nvcc, const Toolkit& toolkit) {
  return same_file(files, nvcc, toolkit.real_nvcc) && !exists(files, nvcc.parent() / "nvcc.profile") &&
         exists(files, toolkit.real_nvcc.parent() / "nvcc.profile");
}

std::optional<Finding> judge_way_to_nvcc(const Host& host, const Inventory& inventory, const PlainBuild& build) {
  if (inventory.toolkits.empty()) {
    return Finding{Code::toolkit_missing, "No CUDA toolkit was found.",
                   "a driver, a runtime image and a framework's wheels have no nvcc",
                   "To build CUDA, install one" + with_package(inventory, "toolkit") + ".", Severity::note};
  }
  const Toolkit* best =
      build.toolkit != nullptr ? build.toolkit : first_where(inventory.toolkits, std::mem_fn(&Toolkit::usable));
  if (best == nullptr) return std::nullopt;
  const std::string fix = advise_toolkit(inventory, *best);
  if (build.nvcc.empty())
    return Finding{Code::nvcc_not_on_path, "Neither PATH nor CUDACXX leads to nvcc, so plain CMake finds none.", "",
                   fix, Severity::note};
  if (!exists(host.files, build.nvcc))
    return Finding{Code::nvcc_not_on_path, "CUDACXX names a file that is not there.", build.nvcc.text(), fix,
                   Severity::warning};
  if (build.toolkit == nullptr || !is_lone_link(host.files, build.nvcc, *best)) return std::nullopt;
  return Finding{Code::nvcc_not_on_path,
                 fmt::format("{} is a lone link, through which nvcc loses its headers.", build.nvcc),
                 fmt::format("it leads to {}", best->real_nvcc), fix, Severity::warning};
}

std::optional<Finding> judge_shadowing(const Host& host, const Inventory& inventory, const Toolkit& taken) {
  const auto shadowed = [&](const Path& place, const std::string& how) -> std::optional<Finding> {
    const Toolkit* meant = toolkit_at(host, inventory, place);
    if (meant == nullptr || !meant->usable() || meant->label() == taken.label()) return std::nullopt;
    return Finding{Code::toolkit_shadowed,
                   fmt::format("A build takes {}, though {} {}.", taken.label(), how, meant->label()),
                   fmt::format("{} comes in front of {}", taken.nvcc, meant->nvcc), advise_toolkit(inventory, *meant)};
  };
  for (const std::string variable : {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"}) {
    const std::string value = host.environment.get(variable);
    if (auto finding = value.empty() ? std::nullopt : shadowed(host.path(value), variable + " names")) return finding;
  }
  const Path usual = host.path("/usr/local/cuda");
  const Toolkit* other = taken.is_scattered() ? toolkit_at(host, inventory, usual) : nullptr;
  if (other == nullptr || other->version() < taken.version() || !host.environment.get("CUDACXX").empty())
    return std::nullopt;
  return shadowed(usual, "/usr/local/cuda is");
}

Findings judge_pairing(const Inventory& inventory, const PlainBuild& build, const Toolkit& toolkit) {
  const Architectures architectures = default_architectures(toolkit, inventory.gpu);
  Findings found = judge_architectures(toolkit, architectures);
  if (found.empty()) found = judge_against_gpus(toolkit, architectures, inventory.gpu);
  if (build.host_compiler != nullptr && build.host_compiler->usable())
    append(found, judge_pair(inventory, {.toolkit = toolkit, .compiler = *build.host_compiler}));
  // Such a build asks for no standard.
  std::erase_if(
      found, [](const Finding& one) { return one.severity == Severity::note || one.code == Code::standard_too_new; });
  for (Finding& finding : found) {
    finding.severity = Severity::warning;
    finding.evidence += "\nA build that names no tool takes these.";
  }
  if (!found.empty() || build.compiler == nullptr || build.host_compiler == nullptr) return found;
  // The link takes the library of nvcc's host compiler, which must not be the older.
  const auto release = [](const Compiler& one) {
    return one.facts && one.facts->library == StandardLibrary::libstdcxx ? one.facts->library_release : 0;
  };
  if (release(*build.host_compiler) == 0 || release(*build.host_compiler) >= release(*build.compiler)) return found;
  return {{Code::host_compiler_mixed,
           fmt::format("Plain CMake gives C++ to {} and CUDA to the older {}, which may not link.",
                       build.compiler->label(), build.host_compiler->label()),
           "CXX, CUDAHOSTCXX and PATH decide", advise_compiler(inventory, *build.host_compiler, &toolkit),
           Severity::note}};
}

Findings judge_include_path(const Host& host, const Toolkit& toolkit) {
  Findings found;
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    for (const Path& folder : host.environment.paths(variable)) {
      const auto number =
          macro_int(host.files.read(folder / "cuda_runtime_api.h", 0, 32768).value_or(""), "CUDART_VERSION");
      if (!number || Version::from_cuda_number(*number) == toolkit.header_version) continue;
      found.push_back({Code::header_version_mismatch,
                       fmt::format("{} leads to the headers of CUDA {}, and nvcc is of {}.", variable,
                                   Version::from_cuda_number(*number), toolkit.label()),
                       folder.text(), fmt::format("Take {} off {}.", folder, variable), Severity::warning});
    }
  }
  return found;
}

Findings judge_cmake(const Host& host, const Inventory& inventory, const Toolkit& toolkit) {
  Findings found;
  if (lowercase(trim(host.environment.get("CUDAARCHS"))) == "native" && inventory.gpu.sign_of_gpu.empty()) {
    found.push_back({Code::native_without_gpu, "CUDAARCHS is native, and this machine has no GPU.", "",
                     fmt::format("Write numbers: `export CUDAARCHS={}`.",
                                 shell_quote(text_of(default_architectures(toolkit, inventory.gpu), ";"))),
                     Severity::warning});
  }
  const BuildTool* cmake = first_where(
      inventory.build_tools, [](const BuildTool& one) { return one.kind == ToolKind::cmake && one.is_default; });
  const Version least{3, 18};
  if (cmake != nullptr && cmake->version && *cmake->version < least) {
    const BuildTool* newer = first_where(inventory.build_tools, [&](const BuildTool& one) {
      return one.kind == ToolKind::cmake && one.version >= least;
    });
    found.push_back(
        {Code::cmake_too_old,
         fmt::format("CMake {} knows neither CUDA's architectures nor its C++17.", *cmake->version), cmake->path.text(),
         newer != nullptr ? fmt::format("Use {}.", newer->path) : "Install a newer one: `pip install cmake`.",
         Severity::warning});
  }
  return found;
}

Findings judge_layout(const Host& host, const Inventory& inventory, const Toolkit& toolkit) {
  Findings found;
  if (!exists(host.files, toolkit.root / "include/cuda_runtime.h") ||
      !exists(host.files, toolkit.root / "lib64/libcudart_static.a")) {
    found.push_back(
        {Code::toolkit_layout_unexpected,
         fmt::format("{} has no `include` and `lib64` under its root, which some Makefiles assume.", toolkit.label()),
         toolkit.root.text(), fmt::format("Give those `-I{} -L{}`.", toolkit.include_folder, toolkit.library_folder),
         Severity::note});
  }
  if (inventory.gpu.driver_library.empty() && !exists(host.files, toolkit.library_folder / "stubs/libcuda.so")) {
    found.push_back(
        {Code::driver_link_library_missing,
         fmt::format("There is no driver, and {} has no stub of it, so -lcuda does not link.", toolkit.label()),
         (toolkit.library_folder / "stubs").text(),
         "If a project needs it, install the toolkit's cuda-driver-dev package.", Severity::note});
  }
  return found;
}

std::optional<Finding> judge_memory(const Host& host) {
  constexpr double least_gib_for_a_job = 1;
  const auto number_in = [&](const char* file, std::string_view marker) {
    return std::strtod(
        std::string(after(read_text(host.files, host.path(file)).value_or(""), marker).value_or("")).c_str(), nullptr);
  };
  double gib = number_in("/proc/meminfo", "MemTotal:") / 0x1p20;
  for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (const double limit = number_in(file, "") / 0x1p30; limit > 0) gib = std::min(gib, limit);
  }
  if (gib <= 0 || gib >= least_gib_for_a_job * host.jobs) return std::nullopt;
  return Finding{Code::build_out_of_memory,
                 fmt::format("{} jobs would share {:.1f} GiB, and one CUDA source can take 4.", host.jobs, gib),
                 "/proc/meminfo, and the cgroup's limit",
                 fmt::format("Build with `--parallel {0}`, or MAX_JOBS={0}.", std::max(1, static_cast<int>(gib / 4))),
                 Severity::note};
}

}  // namespace

PlainBuild plain_build_of(const Host& host, const Inventory& inventory) {
  PlainBuild build{.nvcc = program_from(host, "CUDACXX", {"nvcc"})};
  const Path hinted = as_program(host.path(host.environment.get("CUDA_PATH")) / "bin/nvcc");
  if (build.nvcc.empty() && host.environment.find("CUDA_PATH") && exists(host.files, hinted)) build.nvcc = hinted;
  build.toolkit = toolkit_at(host, inventory, build.nvcc);
  build.compiler = compiler_at(host, inventory, program_from(host, "CXX", {"c++", "g++", "cl"}));
  if (build.toolkit != nullptr)
    build.host_compiler = compiler_at(host, inventory, host_compiler_of(host, *build.toolkit));
  return build;
}

Findings judge_plain_build(const Host& host, const Inventory& inventory) {
  PlainBuild build = plain_build_of(host, inventory);
  Findings found;
  const auto add = [&](const std::optional<Finding>& finding) {
    if (finding) found.push_back(*finding);
  };
  add(judge_way_to_nvcc(host, inventory, build));
  if (inventory.gpu.sign_of_gpu.empty() && is_container(host))
    found.push_back(general_finding(Code::container_without_gpu, "it has no /dev/nvidia0"));
  if (build.toolkit != nullptr && build.toolkit->usable()) {
    // What is wrong with a toolkit that was never meant is only a consequence.
    if (const auto shadowing = judge_shadowing(host, inventory, *build.toolkit)) {
      add(shadowing);
      build.toolkit = nullptr;
    } else {
      append(found, judge_pairing(inventory, build, *build.toolkit));
      append(found, judge_include_path(host, *build.toolkit));
      append(found, judge_cmake(host, inventory, *build.toolkit));
      if (!host.is_windows()) append(found, judge_layout(host, inventory, *build.toolkit));
    }
    add(judge_memory(host));
  }
  if (host.is_windows()) append(found, judge_windows_shell(host, inventory, build));
  append(found, judge_loading(host, inventory, build));
  return found;
}

}  // namespace kitprobe
