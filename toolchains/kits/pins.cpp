#include "toolchains/kits/pins.h"

#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/release_numbers.h"
#include "toolchains/kits/settings.h"
#include "toolchains/model/advice.h"

namespace kitprobe {
namespace {

void miss_pin(Kit& kit, const std::string& found, const std::string& pin, const Path& path, std::string_view flag) {
  kit.misses_a_pin = true;
  kit.findings.push_back({Code::requirement_unmet, fmt::format("{} is not the required {}.", found, pin), path.text(),
                          fmt::format("Use another kit, or change `{}`.", flag)});
}

// Suggests an installed compiler that supports the kit's standard and works with its toolkit, if there is one.
std::string advise_newer_compiler(const Pairing& pairing, Kit kit) {
  const Toolkit* toolkit = kit.toolkit ? &*kit.toolkit : nullptr;
  for (const Compiler& other : pairing.inventory.compilers) {
    if (!other.usable() || !other.facts || other.facts->newest_standard() < kit.standard) continue;
    kit.compiler = other;
    if (toolkit == nullptr || toolkit->backend->check_kit(pairing.host, pairing.inventory, kit, *toolkit).empty())
      return advise_compiler(pairing.inventory, other, toolkit);
  }
  return "Install a newer compiler.";
}

Finding why_set_is_empty(ArchitectureSet set, const Toolkit& toolkit, const GpuSurvey& survey) {
  if (set != ArchitectureSet::native) {
    return {Code::requirement_unmet,
            fmt::format("{} does not say which architectures `{}` means.", toolkit.label(), name_of(set)),
            toolkit.compiler.text(),
            toolkit.is_cuda() ? "Write them as numbers, such as `--arch 80,90`." : "Name each one in `--arch`."};
  }
  return {Code::native_without_gpu, "`native` means this machine's GPUs, and none was found.",
          survey.fault ? survey.fault->message : "",
          toolkit.is_cuda() ? "Name the GPUs that the code is for, as in `--arch 80,90`, or write `--arch all-major`."
                            : "Name the GPUs that the code is for in `--arch`."};
}

}  // namespace

ToolkitNumbers numbers_of(const Toolkit& toolkit) {
  return {toolkit.version(), toolkit.package_version};
}

bool is_named(const Kit& kit, const Strings& names) {
  return has(names, plain_name(kit)) || has(names, unique_name(kit));
}

bool meets(const Host& host, const Toolkit& toolkit, const CudaPin& pin) {
  if (pin.none || !toolkit.is_cuda()) return false;
  return pin.path.empty() ? numbers_of(toolkit).are_in(pin.versions)
                          : toolkit.backend->vendor->is_named_by(host, toolkit, pin.path);
}

bool meets(const Host& host, const Compiler& compiler, const CompilerPin& pin) {
  if (!pin.path.empty()) return compiler.answers_to(host.files, pin.path);
  return compiler.facts && compiler.facts->family == pin.family && pin.versions.holds(compiler.facts->version);
}

bool meets(const Compiler& compiler, const std::optional<Target>& target) {
  return !target || (compiler.facts && compiler.facts->target_system() == target);
}

std::optional<Finding> check_libc(const Vendor& vendor, Libc libc, const std::string& evidence) {
  if (!has(vendor.unsupported_libcs, libc)) return std::nullopt;
  return Finding{Code::system_without_toolkit,
                 fmt::format("There is no {} for {}: {} makes no driver or toolkit for it.", vendor.product,
                             libc == Libc::macos ? "macOS" : name_of(libc), vendor.title),
                 evidence,
                 fmt::format("Build only C and C++ here, and build {} on a Linux with glibc.", vendor.product)};
}

void enforce_toolkit(const Pairing& pairing, Kit& kit) {
  const auto& pin = pairing.wanted.cuda;
  const auto& toolkit = kit.toolkit;
  if (pin && !(toolkit ? meets(pairing.host, *toolkit, *pin) : pin->none))
    miss_pin(kit, toolkit ? toolkit->label() : "A kit with no toolkit", "CUDA " + pin->text(),
             toolkit ? toolkit->root : Path(), "--cuda");
  if (pin && toolkit && !kit.misses_a_pin && !numbers_of(*toolkit).are_surely_in(pin->versions)) {
    kit.findings.push_back(
        {Code::requirement_not_checked,
         fmt::format("Only the compiler shows that {} is the required {}, and other releases have it too.",
                     toolkit->label(), pin->text()),
         fmt::format("{} has the compiler {}", toolkit->root, numbers_of(*toolkit).text()),
         fmt::format("To ask for that compiler, write `--cuda {}`.", toolkit->version())});
  }
  if (toolkit && toolkit->problem) kit.findings.push_back(toolkit->problem->as(Severity::error));
}

void enforce_compiler(const Pairing& pairing, Kit& kit) {
  const Compiler& compiler = kit.compiler;
  if (const auto& pin = pairing.wanted.compiler; pin && !meets(pairing.host, compiler, *pin))
    miss_pin(kit, compiler.label(), pin->text(), compiler.cxx, "--compiler");
  if (compiler.problem) kit.findings.push_back(compiler.problem->as(Severity::error));
  if (kit.has_broken_part() || !compiler.facts) return;

  if (const auto& toolkit = kit.toolkit) {
    const auto unsupported = check_libc(*toolkit->backend->vendor, compiler.facts->libc, compiler.cxx.text());
    append(kit.findings, unsupported ? Findings{*unsupported}
                                     : toolkit->backend->check_kit(pairing.host, pairing.inventory, kit, *toolkit));
  }
  if (const MacFacts* mac = compiler.mac(); mac != nullptr && mac->deployment_target < deployment_target(kit)) {
    kit.findings.push_back(
        {Code::deployment_target_too_old,
         fmt::format("The kit builds for macOS {} and later, which std::filesystem needs.", deployment_target(kit)),
         fmt::format("left alone, {} builds for {}", compiler.label(), mac->deployment_target),
         "Set MACOSX_DEPLOYMENT_TARGET to 10.15 or later, or unset it.", Severity::warning});
  }
  if (compiler.facts->filesystem() != FilesystemNeed::missing) return;
  const auto uses = fmt::format("it uses {} {}", name_of(compiler.facts->library), compiler.facts->library_release);
  kit.findings.push_back(general_finding(Code::filesystem_missing, uses)
                             .saying(compiler.label() + " has no <filesystem>, only <experimental/filesystem>."));
}

void enforce_architectures(const Pairing& pairing, Kit& kit) {
  static const GpuSurvey no_gpus;
  const GpuSurvey& gpus = pairing.wanted.gpu == GpuMode::off ? no_gpus : pairing.inventory.gpu;
  const auto& toolkit = kit.toolkit;
  if (!toolkit || !toolkit->usable()) return;
  if (const auto& set = pairing.wanted.architecture_set) {
    kit.architectures = toolkit->backend->architecture_set(*toolkit, *set, pairing.inventory.gpu);
    if (kit.architectures.empty())
      return kit.findings.push_back(why_set_is_empty(*set, *toolkit, pairing.inventory.gpu));
  }
  if (const auto* foreign = first_where(kit.architectures, std::not_fn(toolkit->backend->vendor->has_architecture))) {
    return kit.findings.push_back(
        {Code::requirement_unmet,
         fmt::format("{} is not an architecture that kitprobe knows for {}.", foreign->name(), toolkit->product), "",
         "Change `--arch` or `--backend`. A kit builds for one vendor's GPUs."});
  }
  append(kit.findings, toolkit->backend->check_architectures(*toolkit, kit.architectures, gpus));
}

Requirements with_numbered_architectures(Requirements wanted, const Kit* kit, const GpuSurvey& survey) {
  if (!wanted.architecture_set || kit == nullptr || !kit->toolkit) return wanted;
  wanted.architectures = kit->toolkit->backend->architecture_set(*kit->toolkit, *wanted.architecture_set, survey);
  if (!wanted.architectures->empty()) wanted.architecture_set.reset();
  return wanted;
}

void enforce_standard(const Pairing& pairing, Kit& kit) {
  if (kit.has_broken_part() || !kit.compiler.facts) return;
  if (const auto& toolkit = kit.toolkit; toolkit && toolkit->facts) {
    if (const std::vector<int>& known = toolkit->facts->standards; !known.empty() && !has(known, kit.standard)) {
      kit.findings.push_back(
          {Code::standard_too_new, fmt::format("{} does not know C++{}.", toolkit->label(), kit.standard),
           fmt::format("`{} --help` ends at C++{}", toolkit->backend->compiler_name, std::ranges::max(known)),
           has(known, default_standard) ? "Use a newer toolkit, or a lower `--std`."
                                        : "Use a newer toolkit: kitprobe's suite needs C++17."});
    }
  }
  if (kit.compiler.facts->newest_standard() >= kit.standard) return;
  kit.findings.push_back({Code::host_compiler_too_old,
                          fmt::format("{} lacks C++{}.", kit.compiler.label(), kit.standard), kit.compiler.cxx.text(),
                          advise_newer_compiler(pairing, kit)});
}

void enforce_visual_studio(const Pairing& pairing, Kit& kit) {
  const auto& versions = pairing.wanted.visual_studio;
  const MsvcFacts* msvc = kit.compiler.msvc();
  if (!versions || (msvc != nullptr && versions->holds(msvc->studio.version))) return;
  miss_pin(kit, msvc ? "Visual Studio " + msvc->studio.version.text() : kit.compiler.label(),
           "Visual Studio " + versions->text(), kit.compiler.cxx, "visual_studio");
}

void enforce_windows_sdk(const Pairing& pairing, Kit& kit) {
  const auto& versions = pairing.wanted.windows_sdk;
  const MsvcFacts* msvc = kit.compiler.msvc();
  if (!versions || (msvc != nullptr && versions->holds(msvc->sdk))) return;
  miss_pin(kit, msvc ? "Windows SDK " + msvc->sdk.text() : kit.compiler.label(), "Windows SDK " + versions->text(),
           kit.compiler.cxx, "windows_sdk");
}

void enforce_name(const Pairing& pairing, Kit& kit) {
  const auto& names = pairing.wanted.kit_names;
  if (!names || is_named(kit, *names)) return;
  miss_pin(kit, plain_name(kit), "kit " + join(*names, ", "), kit.compiler.cxx, "--kit");
}

void enforce_backend(const Pairing& pairing, Kit& kit) {
  const auto& name = pairing.wanted.backend;
  if (!name || (kit.toolkit && kit.toolkit->backend->name == *name)) return;
  miss_pin(kit, kit.toolkit ? kit.toolkit->backend->name : "A kit with no toolkit", "back end " + *name,
           kit.device_program(), "--backend");
}

void enforce_target(const Pairing& pairing, Kit& kit) {
  const Compiler& compiler = kit.compiler;
  for (Finding& earlier : kit.findings) {
    if (earlier.code == Code::cross_compiler || earlier.code == Code::toolkit_target_missing)
      earlier = pairing.wanted.with_origin(earlier, Requirement::target);
  }
  if (const auto& target = pairing.wanted.target;
      target && compiler.usable() && compiler.facts && !meets(compiler, target))
    miss_pin(kit, fmt::format("{} for {}", compiler.label(), compiler.facts->target_system()),
             "compiler for " + target->text(), compiler.cxx, "--target");
  if (!compiler.cross || kit.frameworks.empty()) return;
  kit.findings.push_back({Code::requirement_unmet, "A kit for another processor cannot fit this machine's Python.",
                          kit.frameworks.front().python.text(), "Drop `--match-python`, or `--target`."});
}

Requirements toolkit_pins_of(const Kit& kit, const Version& cuda) {
  if (!kit.toolkit) return {.cuda = CudaPin{.none = true}};
  Requirements pins;
  if (kit.toolkit->is_cuda()) pins.cuda = CudaPin{.versions = VersionRange::exactly(cuda)};
  if (kit.toolkit->backend != &default_backend()) pins.backend = kit.toolkit->backend->name;
  // Only a kit's name can ask for the version of another vendor's toolkit.
  if (!kit.toolkit->is_cuda() || kit.toolkit->layer) pins.kit_names = {plain_name(kit)};
  return pins;
}

}  // namespace kitprobe
