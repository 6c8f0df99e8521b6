// Predicts which toolkit a build would pick if none were specified, and what would go wrong with it.
#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/model/advice.h"
#include "toolchains/platforms/wrappers.h"

namespace kitprobe::nvidia {
namespace {

// The last -ccbin in a variable of nvcc flags. Activating a conda environment sets one.
std::string ccbin_in(const Host& host, const char* variable) {
  const std::string flags = host.environment.get(variable);
  Strings words = host.is_windows() ? windows_words(flags) : shell_words(flags);
  words.emplace_back();  // the value of a -ccbin that comes last
  const Strings values = option_values(words, backend().host_compiler_flags);
  return values.empty() ? "" : values.back();
}

Path host_compiler_of(const Host& host, const Toolkit& toolkit) {
  const char* usual = host.is_windows() ? "cl" : "gcc";
  const bool reads_variable = toolkit.version() >= Version{12, 5};  // NVCC_CCBIN was added after 12.4
  for (const std::string& named :
       {ccbin_in(host, "NVCC_APPEND_FLAGS"), host.environment.get("CUDAHOSTCXX"), ccbin_in(host, "CUDAFLAGS"),
        ccbin_in(host, "NVCC_PREPEND_FLAGS"), reads_variable ? host.environment.get("NVCC_CCBIN") : ""}) {
    if (named.empty()) continue;
    return find_program(host.files, {host.path(named)}, usual).value_or(program_in(host, named));
  }
  if (toolkit.is_in_system_dirs()) return {};  // Debian's nvcc wrapper chooses a supported compiler itself
  Paths dirs{toolkit.real_compiler.parent()};  // nvcc searches here before PATH, so people link an older GCC here
  append(dirs, host.environment.paths("PATH"));
  return find_program(host.files, dirs, usual).value_or(Path());
}

const Toolkit* toolkit_at(const Host& host, const Inventory& inventory, const Path& path) {
  return first_where(inventory.toolkits,
                     [&](const Toolkit& one) { return !path.empty() && is_named_by(host, one, path); });
}

// nvcc looks for nvcc.profile next to the path it was called by, so a link elsewhere loses its headers.
bool is_lone_link(const Files& files, const Path& nvcc, const Toolkit& toolkit) {
  return same_file(files, nvcc, toolkit.real_compiler) && !exists(files, nvcc.parent() / "nvcc.profile") &&
         exists(files, toolkit.real_compiler.parent() / "nvcc.profile");
}

std::optional<Finding> check_nvcc_is_found(const Host& host, const Inventory& inventory, const Path& nvcc,
                                           const DefaultBuild& build) {
  if (inventory.toolkits.empty() && !inventory.vendor_toolkits.empty()) return std::nullopt;  // it is not for CUDA
  if (inventory.toolkits.empty()) {
    return Finding{Code::toolkit_missing, "No CUDA toolkit was found.",
                   "a driver, a runtime image and a framework's wheels have no nvcc",
                   "To build CUDA, install one" + with_package(inventory, vendor().toolkit_package) +
                       ", or run `kitprobe install`.",
                   Severity::note};
  }
  const Toolkit* best =
      build.toolkit != nullptr ? build.toolkit : first_where(inventory.toolkits, std::mem_fn(&Toolkit::usable));
  if (best == nullptr) return std::nullopt;
  const std::string fix = advise_toolkit(inventory, *best);
  if (nvcc.empty())
    return Finding{Code::nvcc_not_on_path, "Neither PATH nor CUDACXX leads to nvcc, so plain CMake finds none.", "",
                   fix, Severity::note};
  if (!exists(host.files, nvcc))
    return Finding{Code::nvcc_not_on_path, "CUDACXX names a file that is not there.", nvcc.text(), fix,
                   Severity::warning};
  if (build.toolkit == nullptr || !is_lone_link(host.files, nvcc, *best)) return std::nullopt;
  return Finding{Code::nvcc_not_on_path,
                 fmt::format("{} is a symbolic link outside its toolkit, so nvcc cannot find its headers.", nvcc),
                 fmt::format("it leads to {}", best->real_compiler), fix, Severity::warning};
}

std::optional<Finding> check_shadowing(const Host& host, const Inventory& inventory, const Toolkit& taken) {
  const auto shadowed = [&](const Path& place, const std::string& how) -> std::optional<Finding> {
    const Toolkit* meant = toolkit_at(host, inventory, place);
    if (meant == nullptr || !meant->usable() || meant->label() == taken.label()) return std::nullopt;
    return Finding{
        Code::toolkit_shadowed, fmt::format("A build would use {}, though {} {}.", taken.label(), how, meant->label()),
        fmt::format("{} comes in front of {}", taken.compiler, meant->compiler), advise_toolkit(inventory, *meant)};
  };
  for (const std::string variable : {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"}) {
    const std::string value = host.environment.get(variable);
    if (auto finding = value.empty() ? std::nullopt : shadowed(host.path(value), variable + " names")) return finding;
  }
  const Path usual = host.path("/usr/local/cuda");
  const Toolkit* other = taken.is_in_system_dirs() ? toolkit_at(host, inventory, usual) : nullptr;
  if (other == nullptr || other->version() < taken.version() || !host.environment.get("CUDACXX").empty())
    return std::nullopt;
  return shadowed(usual, "/usr/local/cuda is");
}

Findings check_pairing(const Host& host, const Inventory& inventory, const DefaultBuild& build, const Compiler* cxx) {
  const Toolkit& toolkit = *build.toolkit;
  Findings found = check_architectures(toolkit, default_architectures(toolkit, inventory.gpu), inventory.gpu);
  if (build.host_compiler != nullptr && build.host_compiler->usable())
    append(found, check_kit(host, inventory, {.toolkit = toolkit, .compiler = *build.host_compiler}, toolkit));

  for (Finding& finding : found) {
    finding.severity = Severity::warning;
    finding.evidence += "\nA build that names no tool takes these.";
  }
  if (!found.empty() || cxx == nullptr || build.host_compiler == nullptr) return found;
  // The link step uses the libstdc++ of nvcc's host compiler, which must not be older than the C++ compiler's.
  const auto release = [](const Compiler& one) {
    return one.facts && one.facts->library == StandardLibrary::libstdcxx ? one.facts->library_release : 0;
  };
  if (release(*build.host_compiler) == 0 || release(*build.host_compiler) >= release(*cxx)) return found;
  return {{Code::host_compiler_mixed,
           fmt::format("Plain CMake gives C++ to {} and CUDA to the older {}, which may not link.", cxx->label(),
                       build.host_compiler->label()),
           "CXX, CUDAHOSTCXX and PATH decide", advise_compiler(inventory, *build.host_compiler, &toolkit),
           Severity::note}};
}

Findings check_include_path(const Host& host, const Toolkit& toolkit) {
  Findings found;
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    for (const Path& dir : host.environment.paths(variable)) {
      const auto number =
          macro_int(host.files.read(dir / "cuda_runtime_api.h", 0, 32768).value_or(""), "CUDART_VERSION");
      if (!number || Version::from_cuda_number(*number) == toolkit.header_version) continue;
      found.push_back({Code::header_version_mismatch,
                       fmt::format("{} leads to the headers of CUDA {}, and nvcc is of {}.", variable,
                                   Version::from_cuda_number(*number), toolkit.label()),
                       dir.text(), fmt::format("Take {} off {}.", dir, variable), Severity::warning});
    }
  }
  return found;
}

Findings check_cmake(const Host& host, const Inventory& inventory, const Toolkit& toolkit) {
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
         newer != nullptr ? fmt::format("Use {}.", newer->path)
                          : "Install a newer one: `pip install cmake`, or `kitprobe install` for its presets.",
         Severity::warning});
  }
  return found;
}

Findings check_layout(const Host& host, const Inventory& inventory, const Toolkit& toolkit) {
  Findings found;
  if (!exists(host.files, toolkit.root / "include/cuda_runtime.h") ||
      !exists(host.files, toolkit.root / "lib64/libcudart_static.a")) {
    found.push_back(
        {Code::toolkit_layout_unexpected,
         fmt::format("{} has no `include` and `lib64` under its root, which some Makefiles assume.", toolkit.label()),
         toolkit.root.text(), fmt::format("Pass them `-I{} -L{}`.", toolkit.include_dir, toolkit.library_dir),
         Severity::note});
  }
  if (inventory.gpu.driver_library.empty() && !exists(host.files, toolkit.library_dir / "stubs/libcuda.so")) {
    found.push_back(
        {Code::driver_link_library_missing,
         fmt::format("There is no driver, and {} has no stub of it, so -lcuda does not link.", toolkit.label()),
         (toolkit.library_dir / "stubs").text(),
         "If a project needs it, install the toolkit's cuda-driver-dev package.", Severity::note});
  }
  return found;
}

Findings check_windows_shell(const Host& host, const Inventory& inventory, const Toolkit& toolkit) {
  Findings found;
  const auto gcc = host.find_on_path("g++");
  if (gcc && !host.find_on_path("cl") && host.environment.get("CXX").empty()) {
    found.push_back({Code::mingw_host_compiler,
                     "In this shell, CMake with Ninja takes MinGW, which nvcc does not work with.", gcc->text(),
                     "Use `kitprobe exec`, or a preset from `kitprobe setup`.", Severity::note});
  }
  const auto is_dll_dir = [&](const Path& dir) { return same_file(host.files, dir, toolkit.dll_dir); };
  if (!toolkit.dll_dir.empty() && std::ranges::none_of(host.environment.paths("PATH"), is_dll_dir)) {
    found.push_back({Code::cuda_dll_not_on_path, fmt::format("Programs will not find the DLLs of {}.", toolkit.label()),
                     "PATH lacks their directory", fmt::format("Put {} on PATH.", toolkit.dll_dir.native_text()),
                     Severity::warning});
  }
  const Version release = toolkit.release();
  const std::string variable = fmt::format("CUDA_PATH_V{}_{}", release.major(), release.minor());
  const bool is_integrated = std::ranges::any_of(
      inventory.visual_studios, [&](const VisualStudio& one) { return has(one.cuda_integrations, release); });
  if (is_integrated && !is_directory(host.files, Path(host.environment.get(variable), Syntax::windows))) {
    found.push_back(
        {Code::cuda_path_variable_missing,
         fmt::format("MSBuild finds {} through {}, which names no directory here.", toolkit.label(), variable), "",
         fmt::format("Open a new shell, or set it to {}.", toolkit.root.native_text()), Severity::warning});
  } else if (!is_integrated && std::ranges::any_of(inventory.compilers, &Compiler::usable)) {
    found.push_back({Code::vs_integration_missing,
                     fmt::format("No Visual Studio has MSBuild's files for {}, which CMake's default generator needs.",
                                 toolkit.label()),
                     "", "Use a preset from `kitprobe setup`, or `-G Ninja`.", Severity::note});
  }
  return found;
}

}  // namespace

DefaultBuild default_build(const Host& host, const Inventory& inventory, const Compiler* cxx) {
  Path nvcc = program_from(host, "CUDACXX", {"nvcc"});
  const Path hinted = as_program(host.path(host.environment.get("CUDA_PATH")) / "bin/nvcc");
  if (nvcc.empty() && host.environment.find("CUDA_PATH") && exists(host.files, hinted)) nvcc = hinted;
  DefaultBuild build{.toolkit = toolkit_at(host, inventory, nvcc)};
  Findings& found = build.findings;
  if (const auto finding = check_nvcc_is_found(host, inventory, nvcc, build)) found.push_back(*finding);
  if (build.toolkit == nullptr) return build;

  const Toolkit& toolkit = *build.toolkit;
  build.host_compiler = inventory.compiler_at(host.files, host_compiler_of(host, toolkit));
  if (!toolkit.usable()) return build;
  // If the build picks the wrong toolkit, that toolkit's other problems are not worth reporting.
  if (const auto shadowing = check_shadowing(host, inventory, toolkit)) {
    found.push_back(*shadowing);
    build.takes_wrong_toolkit = true;
    return build;
  }
  append(found, check_pairing(host, inventory, build, cxx));
  append(found, check_include_path(host, toolkit));
  append(found, check_cmake(host, inventory, toolkit));
  append(found,
         host.is_windows() ? check_windows_shell(host, inventory, toolkit) : check_layout(host, inventory, toolkit));
  return build;
}

}  // namespace kitprobe::nvidia
