#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/model/advice.h"

namespace kitprobe::nvidia {
namespace {

std::string toolset_of(int msc_ver) {
  return fmt::format("14.{}", msc_ver % 100);
}

// With the fix for a machine that has no toolset which would do.
Findings objections(const Toolkit& toolkit, const Compiler& compiler) {
  const MsvcFacts* msvc = compiler.msvc();
  if (msvc == nullptr) return {};
  const std::string refusal =
      fmt::format("{}/crt/host_config.h refuses _MSC_VER {}", toolkit.include_dir, msvc->msc_ver());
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
  if (toolkit.version().first(2) < msvc->least_cuda) {
    found.push_back({Code::msvc_stl_needs_newer_cuda,
                     fmt::format("The library of {} needs CUDA {} or later.", compiler.label(), msvc->least_cuda),
                     fmt::format("its yvals_core.h refuses {} with STL1002", toolkit.label()),
                     "Install a newer toolkit, or add an older MSVC toolset in the Visual Studio Installer."});
  }
  return found;
}

std::optional<int> limit_for(const Toolkit& toolkit, const CompilerFacts& compiler) {
  if (compiler.msvc) return std::nullopt;
  return compiler.family == Family::gcc ? toolkit.limits.newest_gcc : toolkit.limits.newest_clang;
}

bool is_too_new(const Toolkit& toolkit, const CompilerFacts& compiler) {
  const auto limit = limit_for(toolkit, compiler);
  return limit && compiler.version.major() > *limit;
}

// The function that both the toolkit and the compiler's glibc declare, each in its own way.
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

// No header tells of this, and some builds of GCC 11 are spared, so the proof has the last word.
bool mangles_std_function(const Toolkit& toolkit, const CompilerFacts& compiler) {
  return toolkit.version() < Version{11, 6} && compiler.library == StandardLibrary::libstdcxx &&
         compiler.library_release == 11;
}

// Names a compiler on this machine that would do, and else gives `otherwise`.
std::string another_compiler(const Inventory& inventory, const Kit& kit, const std::string& otherwise) {
  const Compiler* fitting = first_where(inventory.compilers, [&](const Compiler& other) {
    if (!other.usable() || !other.facts || other.facts->newest_standard() < kit.standard) return false;
    return !kit.toolkit ||
           (!is_too_new(*kit.toolkit, *other.facts) && !has_refused_library(*kit.toolkit, *other.facts) &&
            clashing_function(*kit.toolkit, *other.facts).empty() && !mangles_std_function(*kit.toolkit, *other.facts));
  });
  if (fitting == nullptr) return otherwise;
  return advise_compiler(inventory, *fitting, kit.toolkit ? &*kit.toolkit : nullptr);
}

Findings check_against_toolkit(const Inventory& inventory, const Kit& kit, const Toolkit& toolkit,
                               const CompilerFacts& compiler) {
  Findings found;
  const std::string family(before(kit.compiler.label(), " "));
  const Path guard = toolkit.include_dir / "crt/host_config.h";
  if (is_too_new(toolkit, compiler)) {
    const int limit = limit_for(toolkit, compiler).value_or(0);
    found.push_back(
        {Code::host_compiler_too_new, fmt::format("{} accepts {} {} at most.", toolkit.label(), family, limit),
         fmt::format("{} refuses {}", guard, kit.compiler.label()),
         another_compiler(
             inventory, kit,
             fmt::format("Install {} {}{}, or a newer toolkit.", family, limit,
                         compiler.family == Family::gcc ? with_gcc_package(inventory, limit, toolkit) : ""))});
  }
  if (has_refused_library(toolkit, compiler)) {
    found.push_back(
        {Code::host_library_unsupported, fmt::format("{} does not accept libc++ on x86.", toolkit.label()),
         fmt::format("{}/crt/host_defines.h refuses it, and {} uses it", toolkit.include_dir, kit.compiler.cxx),
         another_compiler(inventory, kit, "Install GCC, or a clang that uses libstdc++.")});
  }
  if (const std::string_view function = clashing_function(toolkit, compiler); !function.empty()) {
    found.push_back(
        {Code::glibc_math_clash,
         fmt::format("{}'s math header clashes with that of glibc {}.", toolkit.label(), compiler.glibc),
         fmt::format("{}/crt/math_functions.h declares {} without noexcept", toolkit.include_dir, function),
         another_compiler(inventory, kit, "Install a newer toolkit, or a compiler with an older sysroot.")});
  }
  if (found.empty() && mangles_std_function(toolkit, compiler)) {
    found.push_back(
        {Code::gcc11_parameter_packs, fmt::format("{} cannot compile the std::function of GCC 11.", toolkit.label()),
         "its own version check passes all the same",
         another_compiler(inventory, kit,
                          "Install GCC 10" + with_gcc_package(inventory, 10, toolkit) + ", or a newer toolkit."),
         Severity::warning});
  }
  append(found, check_msvc(inventory, toolkit, kit.compiler));

  return found;
}

void check_framework(const Host& host, const Inventory& inventory, const Framework& framework, const Toolkit& toolkit,
                     Findings& found) {
  if (toolkit.version().first(2) != framework.cuda) {
    const auto same_release = [&](const Toolkit& one) {
      return one.usable() && one.version().first(2) == framework.cuda;
    };
    const Toolkit* better = first_where(inventory.toolkits, same_release);
    found.push_back({Code::torch_cuda_mismatch,
                     fmt::format("{} was built with CUDA {}, not {}.", framework.label(), framework.cuda,
                                 toolkit.version().first(2)),
                     framework.root.text(),
                     better != nullptr
                         ? advise_toolkit(inventory, *better)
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

// The toolkit limits MSVC, and MSVC's library limits the toolkit. The fix names an installed toolset that passes both,
// and never the switches that override these limits, which promise nothing.
Findings check_msvc(const Inventory& inventory, const Toolkit& toolkit, const Compiler& compiler) {
  Findings found = objections(toolkit, compiler);
  const Compiler* fitting = first_where(
      inventory.compilers, [&](const Compiler& other) { return other.usable() && objections(toolkit, other).empty(); });
  if (fitting == nullptr || !fitting->facts) return found;
  for (Finding& finding : found) finding.fix = advise_compiler(inventory, *fitting, &toolkit);
  return found;
}

Findings check_kit(const Host& host, const Inventory& inventory, const Kit& kit, const Toolkit& toolkit) {
  if (!kit.compiler.facts) return {};
  Findings found = check_against_toolkit(inventory, kit, toolkit, *kit.compiler.facts);
  for (const Framework& framework : kit.frameworks) {
    if (!framework.cuda.empty()) check_framework(host, inventory, framework, toolkit, found);
  }
  return found;
}

}  // namespace kitprobe::nvidia
