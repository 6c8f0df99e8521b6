#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/model/advice.h"

namespace kitprobe::nvidia {
namespace {

std::string toolset_of(int msc_ver) {
  return fmt::format("14.{}", msc_ver % 100);
}

// Checks the version limits that the toolkit and MSVC's library put on each other. The fixes never suggest the flags
// that override these limits, since the result is unsupported.
Findings check_on_windows(const Toolkit& toolkit, const Compiler& compiler, int standard) {
  const MsvcFacts* msvc = compiler.msvc();
  if (msvc == nullptr || !compiler.is_cl()) {
    return {{Code::mingw_host_compiler, fmt::format("On Windows nvcc works only with MSVC, not {}.", compiler.label()),
             compiler.cxx.text(), fmt::format("{} Or use `--cuda none`.", install_visual_studio)}};
  }
  const std::string refusal = fmt::format("{}/host_config.h refuses _MSC_VER {}", toolkit.limits.dir, msvc->msc_ver());
  Findings found;
  if (const auto newest = toolkit.limits.newest_msc; newest && msvc->msc_ver() > *newest) {
    found.push_back({Code::msvc_too_new,
                     fmt::format("{} accepts MSVC {} at most.", toolkit.label(), toolset_of(*newest)), refusal,
                     "Add an older MSVC toolset in the Visual Studio Installer, or install a newer toolkit."});
  }
  if (const auto oldest = toolkit.limits.oldest_msc; oldest && msvc->msc_ver() < *oldest) {
    found.push_back({Code::host_compiler_too_old,
                     fmt::format("{} needs MSVC {} or later.", toolkit.label(), toolset_of(*oldest)), refusal,
                     "Install a newer Visual Studio, or an older toolkit."});
  }
  if (standard >= 20 && msvc->msc_ver() < 1930) {
    found.push_back({Code::host_compiler_too_old, fmt::format("nvcc needs MSVC 14.30 or later for C++{}.", standard),
                     fmt::format("with {} it warns, and ignores the standard", compiler.label()),
                     "Install Visual Studio 2022, or use a lower `--std`."});
  }
  if (toolkit.release() < msvc->least_cuda) {
    found.push_back({Code::msvc_stl_needs_newer_cuda,
                     fmt::format("The library of {} needs CUDA {} or later.", compiler.label(), msvc->least_cuda),
                     fmt::format("its yvals_core.h refuses {} with STL1002", toolkit.label()),
                     "Install a newer toolkit, or add an older MSVC toolset in the Visual Studio Installer."});
  }
  return found;
}

std::optional<int> limit_for(const Toolkit& toolkit, const CompilerFacts& compiler) {
  if (compiler.family != Family::gcc) return toolkit.limits.newest_clang;
  return toolkit.limits.refuses_newer_gcc ? toolkit.limits.newest_gcc : std::nullopt;
}

bool is_too_new(const Toolkit& toolkit, const CompilerFacts& compiler) {
  const auto limit = limit_for(toolkit, compiler);
  return limit && compiler.version.major() > *limit;
}

// A math function that the toolkit and the compiler's glibc declare differently, or empty.
std::string_view clashing_function(const Toolkit& toolkit, const CompilerFacts& compiler) {
  for (const auto& [first_glibc, function] : toolkit.limits.math_clashes) {
    if (compiler.glibc >= first_glibc) return function;
  }
  return "";
}

bool has_refused_library(const Toolkit& toolkit, const CompilerFacts& compiler) {
  return toolkit.limits.refuses_libcxx && compiler.library == StandardLibrary::libcxx &&
         compiler.target.starts_with("x86");
}

// No header declares this bug, and some builds of GCC 11 don't have it, so it is only a warning.
bool mangles_std_function(const Toolkit& toolkit, const CompilerFacts& compiler) {
  return toolkit.version() < Version{11, 6} && compiler.library == StandardLibrary::libstdcxx &&
         compiler.library_release == 11;
}

constexpr std::array flag_variables{"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CUDAFLAGS"};

// A predicted clash may not happen: people patch glibc's header, or make the toolkit's a system header, which nvcc
// forgives. So before one is reported, an empty source is compiled with <functional>, which both kinds of clash break.
bool passes_trial_compile(const Host& host, const Toolkit& toolkit, const Compiler& compiler,
                          const CompilerFacts& facts) {
  if (toolkit.real_compiler.empty()) return false;  // it is not installed yet
  Command command{.program = toolkit.real_compiler,
                  .arguments = shell_words(host.environment.get("CUDAFLAGS")),
                  .environment = host.environment,
                  .deadline = host.deadline};
  append(command.arguments, {"-ccbin", compiler.cxx.text(), "-include", "functional", "-Wno-deprecated-gpu-targets",
                             "-ptx", "-x", "cu", "/dev/null", "-o", "/proc/self/fd/1"});
  for (const Setting& setting : component_environment(toolkit)) command.environment.set(setting.name, setting.value);

  Strings key{command.text(), facts.signature};
  for (const char* name : flag_variables) key.push_back(host.environment.get(name));
  for (const char* name : {"CPLUS_INCLUDE_PATH", "NIX_CFLAGS_COMPILE"}) key.push_back(host.environment.get(name));
  if (const auto known = host.tool_cache.look_up(join(key, "\n"))) return known->out == "passes";

  const Outcome outcome = host.processes.run(command);
  Paths read{toolkit.real_compiler, toolkit.limits.dir / "math_functions.h"};
  for (const Path& dir : facts.include_dirs) read.push_back(dir / "bits/mathcalls.h");
  if (outcome.ending == Ending::exited)
    host.tool_cache.store(join(key, "\n"), {.out = outcome.succeeded() ? "passes" : "fails"}, read);
  return outcome.succeeded();
}

// Where the user's environment turns nvcc's check of the compiler's version off, the build decides.
void allow_unsupported_compiler(const Environment& environment, Findings& found) {
  for (const char* name : flag_variables) {
    for (Finding& finding : found) {
      const bool is_checked_by_nvcc = finding.code == Code::host_compiler_too_new || finding.code == Code::msvc_too_new;
      if (!is_checked_by_nvcc || !contains(environment.get(name), "-allow-unsupported-compiler")) continue;
      finding.severity = Severity::warning;
      finding.evidence += fmt::format(", but {} turns that check off", name);
    }
  }
}

// Replaces each fix with advice to use the first installed compiler that `fits`, if there is one.
template <typename Fits>
void suggest_compiler(const Inventory& inventory, const Toolkit& toolkit, Findings& found, Fits fits) {
  if (found.empty()) return;
  const Compiler* other =
      first_where(inventory.compilers, [&](const Compiler& one) { return one.usable() && fits(one); });
  if (other == nullptr) return;
  for (Finding& finding : found) finding.fix = advise_compiler(inventory, *other, &toolkit);
}

bool is_compatible(const Toolkit& toolkit, const CompilerFacts& compiler) {
  return !is_too_new(toolkit, compiler) && !has_refused_library(toolkit, compiler) &&
         clashing_function(toolkit, compiler).empty() && !mangles_std_function(toolkit, compiler);
}

// With an older compiler nvcc warns, and builds for its default standard.
int oldest_for_cxx23(const CompilerFacts& compiler) {
  return compiler.family == Family::gcc ? 14 : 18;
}

bool drops_standard(const CompilerFacts& compiler, int standard) {
  return standard >= 23 && compiler.version.major() < oldest_for_cxx23(compiler);
}

Findings check_against_toolkit(const Host& host, const Inventory& inventory, const Kit& kit, const Toolkit& toolkit,
                               const CompilerFacts& compiler) {
  Findings found;
  if (is_too_new(toolkit, compiler)) {
    const std::string family(before(kit.compiler.label(), " "));
    const int limit = limit_for(toolkit, compiler).value_or(0);
    const std::string package = compiler.family == Family::gcc ? with_gcc_package(inventory, limit, toolkit) : "";
    found.push_back({Code::host_compiler_too_new,
                     fmt::format("{} accepts {} {} at most.", toolkit.label(), family, limit),
                     fmt::format("{} refuses {}", toolkit.limits.dir / "host_config.h", kit.compiler.label()),
                     fmt::format("Install {} {}{}, or a newer toolkit.", family, limit, package)});
  }
  if (has_refused_library(toolkit, compiler)) {
    found.push_back({Code::host_library_unsupported, fmt::format("{} does not accept libc++ on x86.", toolkit.label()),
                     fmt::format("{}/host_defines.h refuses it, and {} uses it", toolkit.limits.dir, kit.compiler.cxx),
                     "Install GCC, or a clang that uses libstdc++."});
  }
  if (drops_standard(compiler, kit.standard) && toolkit.facts && has(toolkit.facts->standards, kit.standard)) {
    const std::string least = fmt::format("{} {}", before(kit.compiler.label(), " "), oldest_for_cxx23(compiler));
    found.push_back({Code::host_compiler_too_old, fmt::format("nvcc needs {} or later for C++23.", least),
                     fmt::format("with {} it warns, and ignores the standard", kit.compiler.label()),
                     fmt::format("Install {}, or use a lower `--std`.", least)});
  }
  allow_unsupported_compiler(host.environment, found);
  const auto clashes = [&] {
    return first_error(found) || !passes_trial_compile(host, toolkit, kit.compiler, compiler);
  };
  if (const std::string_view function = clashing_function(toolkit, compiler); !function.empty() && clashes()) {
    found.push_back({Code::glibc_math_clash,
                     fmt::format("{}'s math header clashes with that of glibc {}.", toolkit.label(), compiler.glibc),
                     fmt::format("{}/math_functions.h declares {} without noexcept", toolkit.limits.dir, function),
                     "Install a newer toolkit, or a compiler with an older sysroot."});
  }
  if (found.empty() && mangles_std_function(toolkit, compiler) && clashes()) {
    found.push_back(
        {Code::gcc11_parameter_packs, fmt::format("{} cannot compile the std::function of GCC 11.", toolkit.label()),
         "its own version check passes all the same",
         "Install GCC 10" + with_gcc_package(inventory, 10, toolkit) + ", or a newer toolkit.", Severity::warning});
  }
  suggest_compiler(inventory, toolkit, found, [&](const Compiler& other) {
    return other.facts && other.facts->newest_standard() >= kit.standard &&
           !drops_standard(*other.facts, kit.standard) && is_compatible(toolkit, *other.facts);
  });

  return found;
}

void check_framework(const Host& host, const Inventory& inventory, const Framework& framework, const Toolkit& toolkit,
                     Findings& found) {
  if (toolkit.release() != framework.cuda) {
    const auto same_release = [&](const Toolkit& one) { return one.usable() && one.release() == framework.cuda; };
    const Toolkit* better = first_where(inventory.toolkits, same_release);
    found.push_back(
        {Code::torch_cuda_mismatch,
         fmt::format("{} was built with CUDA {}, not {}.", framework.label(), framework.cuda, toolkit.release()),
         framework.root.text(),
         better != nullptr ? advise_toolkit(inventory, *better)
                           : fmt::format("Install CUDA {}, or a wheel for {}.", framework.cuda, toolkit.label()),
         toolkit.version().major() == framework.cuda.major() ? Severity::warning : Severity::error});
  }
  if (framework.needs_nvtoolsext && glob(host.files, toolkit.library_dir, "*nvToolsExt*").empty()) {
    found.push_back(
        {Code::nvtoolsext_removed,
         fmt::format("The CMake files of {} link nvToolsExt, which {} lacks.", framework.label(), toolkit.label()),
         toolkit.library_dir.text(), "Use a newer PyTorch, or a toolkit before 12.9 with its NVTX package.",
         Severity::warning});
  }
  for (const Gpu& gpu : framework.architectures.empty() ? std::vector<Gpu>() : inventory.gpu.visible()) {
    const auto serves = [&](const Architecture& one) {
      return one.has_machine_code_for(gpu.compute_capability) || one.has_ptx_for(gpu.compute_capability);
    };
    if (std::ranges::any_of(framework.architectures, serves)) continue;
    add_once(found,
             {Code::no_kernel_image, fmt::format("{} has no code that {} can run.", framework.label(), gpu.name),
              "it has " + text_of(framework.architectures, ","), "Install a wheel that has this GPU's architecture."});
  }
}

}  // namespace

Findings check_kit(const Host& host, const Inventory& inventory, const Kit& kit, const Toolkit& toolkit) {
  if (!kit.compiler.facts) return {};
  Findings found;
  if (host.is_windows()) {
    const auto check = [&](const Compiler& one) { return check_on_windows(toolkit, one, kit.standard); };
    found = check(kit.compiler);
    allow_unsupported_compiler(host.environment, found);
    suggest_compiler(inventory, toolkit, found, [&](const Compiler& one) { return check(one).empty(); });
    if (const std::string temp = host.environment.get("TEMP"); contains(temp, " ")) {
      found.push_back({Code::path_unsupported, "TEMP contains a space, so nvcc may fail without a message.", temp,
                       "Set TEMP to a directory with no space, such as C:\\Temp.", Severity::warning});
    }
  } else {
    found = check_against_toolkit(host, inventory, kit, toolkit, *kit.compiler.facts);
  }
  append(found, check_frameworks(host, inventory, kit, toolkit));
  return found;
}

Findings check_frameworks(const Host& host, const Inventory& inventory, const Kit& kit, const Toolkit& toolkit) {
  Findings found;
  for (const Framework& framework : kit.frameworks) {
    if (!framework.cuda.empty()) check_framework(host, inventory, framework, toolkit, found);
  }
  return found;
}

}  // namespace kitprobe::nvidia
