#include "toolchains/kits/pins.h"

#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/model/advice.h"

namespace kitprobe {
namespace {

constexpr std::string_view search_advice = "or name the folder that holds it with `--search DIR`";

template <typename Install>
std::string usable_labels(const std::vector<Install>& installs) {
  Strings labels;
  for (const Install& install : installs) {
    if (install.usable()) add_once(labels, install.label());
  }
  return labels.empty() ? "found none" : "found " + join(labels, ", ");
}

// Nothing where some usable install is wanted. A wanted install that is broken is the cause, and else `absent`.
template <typename Install, typename IsWanted>
std::optional<Finding> lack_of(const std::vector<Install>& installs, IsWanted is_wanted, Finding absent) {
  if (std::ranges::any_of(installs, [&](const Install& one) { return one.usable() && is_wanted(one); })) {
    return std::nullopt;
  }
  for (const Install& install : installs) {
    if (install.problem && is_wanted(install)) return install.problem->causing(Exit::unmet);
  }
  if (absent.evidence.empty()) absent.evidence = usable_labels(installs);
  for (const Install& install : installs) {  // one that cannot tell its version may be the one that was meant
    if (install.problem && !install.facts) absent.evidence += "\n" + install.problem->message;
  }
  return absent;
}

}  // namespace

bool meets(const Host& host, const Toolkit& toolkit, const CudaPin& pin) {
  if (pin.none) return false;
  return pin.path.empty() ? pin.versions.holds(toolkit.version())
                          : toolkit.backend->is_named_by(host, toolkit, pin.path);
}

bool meets(const Host& host, const Compiler& compiler, const CompilerPin& pin) {
  if (!pin.path.empty()) return compiler.answers_to(host.files, pin.path);
  return compiler.facts && compiler.facts->family == pin.family && pin.versions.holds(compiler.facts->version);
}

Findings missed_pins(const Host& host, const Kit& kit, const Requirements& wanted) {
  Findings missed;
  const auto miss = [&](const std::string& found, const std::string& pin, const Path& path, std::string_view flag) {
    missed.push_back({Code::requirement_unmet, fmt::format("{} is not the required {}.", found, pin), path.text(),
                      fmt::format("Use another kit, or change `{}`.", flag)});
  };
  if (wanted.cuda && !(kit.toolkit ? meets(host, *kit.toolkit, *wanted.cuda) : wanted.cuda->none)) {
    miss(kit.toolkit ? kit.toolkit->label() : "A kit with no toolkit", "CUDA " + wanted.cuda->text(),
         kit.toolkit ? kit.toolkit->root : Path(), "--cuda");
  }
  if (wanted.compiler && !meets(host, kit.compiler, *wanted.compiler)) {
    miss(kit.compiler.label(), wanted.compiler->text(), kit.compiler.cxx, "--compiler");
  }
  const MsvcFacts* msvc = kit.compiler.msvc();
  if (wanted.visual_studio && (msvc == nullptr || !wanted.visual_studio->holds(msvc->studio.version))) {
    miss(msvc ? "Visual Studio " + msvc->studio.version.text() : kit.compiler.label(),
         "Visual Studio " + wanted.visual_studio->text(), kit.compiler.cxx, "visual_studio");
  }
  if (wanted.windows_sdk && (msvc == nullptr || !wanted.windows_sdk->holds(msvc->sdk))) {
    miss(msvc ? "Windows SDK " + msvc->sdk.text() : kit.compiler.label(), "Windows SDK " + wanted.windows_sdk->text(),
         kit.compiler.cxx, "windows_sdk");
  }
  return missed;
}

Findings missing_installs(const Host& host, const Inventory& inventory, const Requirements& wanted,
                          bool needs_toolkit) {
  Finding no_compiler{
      Code::compiler_missing, "No C++ compiler was found.", "",
      fmt::format("Install g++ or clang{}, {}.", with_package(inventory, {{"g++", "gcc-c++", "gcc-c++", "gcc", "gxx"}}),
                  search_advice)};
  if (wanted.compiler) {
    no_compiler = {Code::requirement_unmet, fmt::format("No compiler matches {}.", wanted.compiler->text()), "",
                   fmt::format("Install it, {}.", search_advice)};
  }
  if (host.is_windows() && inventory.compilers.empty()) {
    const VisualStudio* lacking =
        first_where(inventory.visual_studios, [](const VisualStudio& one) { return one.problem.has_value(); });
    no_compiler = {Code::compiler_missing, "No Visual Studio was found.", "",
                   "Install it or its Build Tools, with the workload Microsoft.VisualStudio.Workload.VCTools."};
    if (lacking != nullptr && lacking->problem) no_compiler = lacking->problem->causing(Exit::unmet);
  }
  Finding no_toolkit{
      Code::toolkit_missing, "No CUDA toolkit was found.", "",
      fmt::format("A driver or a runtime image has no {}. Install a toolkit{}, {}.", default_backend().name,
                  with_package(inventory, default_backend().toolkit_package), search_advice)};
  if (wanted.cuda && !inventory.toolkits.empty()) {
    no_toolkit = {Code::requirement_unmet, fmt::format("No CUDA toolkit matches {}.", wanted.cuda->text()), "",
                  fmt::format("Install it, {}.", search_advice)};
  } else if (wanted.cuda) {
    no_toolkit.message =
        fmt::format("No CUDA toolkit was found, and the requirements ask for {}.", wanted.cuda->text());
  }

  Findings missing;
  const auto wants_compiler = [&](const Compiler& one) {
    return !wanted.compiler || meets(host, one, *wanted.compiler);
  };
  const auto wants_toolkit = [&](const Toolkit& one) { return !wanted.cuda || meets(host, one, *wanted.cuda); };
  if (const auto lack = lack_of(inventory.toolkits, wants_toolkit, no_toolkit); lack && needs_toolkit) {
    missing.push_back(*lack);
  }
  if (const auto lack = lack_of(inventory.compilers, wants_compiler, no_compiler)) missing.push_back(*lack);
  return missing;
}

Findings unmet_hardware(const GpuSurvey& survey, const Requirements& wanted) {
  Findings unmet;
  const auto miss = [&](const std::string& needed, const std::string& found) {
    unmet.push_back({Code::requirement_unmet, fmt::format("The requirements ask for {}.", needed), "found " + found,
                     "Use a machine that has it, or change the requirements."});
  };
  if (wanted.driver && (survey.driver_version.empty() || !wanted.driver->holds(survey.driver_version))) {
    miss("driver " + wanted.driver->text(), survey.driver_version.empty() ? "none" : survey.driver_version.text());
  }
  if (!wanted.gpus) return unmet;

  const GpuNeeds& needs = *wanted.gpus;
  const std::vector<Gpu> gpus = survey.visible();
  if (const int least = needs.count.value_or(1); std::ssize(gpus) < least) {
    miss(fmt::format("{} GPU{}", least, least == 1 ? "" : "s"), std::to_string(gpus.size()));
  }
  for (const Gpu& gpu : gpus) {
    const double gib = static_cast<double>(gpu.memory_bytes) / 0x1p30;
    if (!contains(lowercase(gpu.name), lowercase(needs.name))) miss("GPUs named " + needs.name, gpu.name);
    if (needs.memory_gib && gib < *needs.memory_gib) {
      miss(fmt::format("{} GiB on each GPU", *needs.memory_gib), fmt::format("{:.1f} GiB on {}", gib, gpu.name));
    }
  }
  return unmet;
}

}  // namespace kitprobe
