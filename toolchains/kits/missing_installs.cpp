#include "toolchains/kits/missing_installs.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/pins.h"
#include "toolchains/model/advice.h"

namespace kitprobe {
namespace {

constexpr std::string_view search_advice = "or name the directory that holds it with `--search DIR`";

template <typename Install>
std::string usable_labels(const std::vector<Install>& installs) {
  Strings labels;
  for (const Install& install : installs) {
    if (install.usable()) add_once(labels, install.label());
  }
  return labels.empty() ? "found none" : "found " + join(labels, ", ");
}

// Why no wanted install is usable: the problem of a broken one, or else `absent`. Nothing if one is usable.
template <typename Install, typename IsWanted>
std::optional<Finding> why_unavailable(const std::vector<Install>& installs, IsWanted is_wanted, Finding absent) {
  if (first_where(installs, [&](const Install& one) { return one.usable() && is_wanted(one); })) return std::nullopt;
  for (const Install& install : installs) {
    if (install.problem && is_wanted(install)) return install.problem->causing(Exit::unmet);
  }
  if (absent.evidence.empty()) absent.evidence = usable_labels(installs);
  for (const Install& install : installs) {  // one of unknown version may be the wanted one
    if (install.problem && !install.facts) absent.evidence += "\n" + install.problem->message;
  }
  return absent;
}

// A pin such as 13.0.1 that "CUDA 13.0" misses needs more of an explanation.
std::string toolkits_found_for(const CudaPin& pin, const std::vector<Toolkit>& toolkits) {
  Strings lines{usable_labels(toolkits)};
  for (const Toolkit& one : toolkits) {
    if (one.usable() && contains(pin.versions.text(), one.release().text() + "."))
      lines.push_back(fmt::format("{} has the compiler {}", one.root, numbers_of(one).text()));
  }
  return join(lines, "\n");
}

// What to say where no compiler fits, on any system but Windows.
Finding why_no_compiler(const Pairing& pairing) {
  const Requirements& wanted = pairing.wanted;
  const Inventory& inventory = pairing.inventory;
  const Target target = wanted.target.value_or(Target{inventory.cross_processor});
  const std::string for_target = target.processor.empty() ? "" : " for " + target.text();
  const std::string install_it = fmt::format("Install it, {}.", search_advice);
  if (const auto family = pairing.backend.compiler_family) {
    return {wanted.compiler ? Code::requirement_unmet : Code::compiler_missing,
            fmt::format("The back end {} needs {}, and {}.", pairing.backend.name, name_of(*family),
                        wanted.compiler ? "none matches " + wanted.compiler->text() : "none was found"),
            "", install_it};
  }
  if (wanted.compiler)
    return {Code::requirement_unmet, fmt::format("No compiler{} matches {}.", for_target, *wanted.compiler), "",
            install_it};

  std::string advice =
      "g++ or clang" + with_package(inventory, {{"g++", "gcc-c++", "gcc-c++", "gcc", "gxx"}, "", "g++"});
  if (!for_target.empty() && target != inventory.system) {
    const std::string with_apt = "g++-" + replace_all(target.text(), "_", "-");
    const std::string with_pacman = target.text() + "-gcc";
    advice = fmt::format("a toolchain that has {}-g++{}", target,
                         target.libc == Libc::glibc ? with_package(inventory, {{with_apt, "", "", with_pacman}}) : "");
  } else if (inventory.system.libc == Libc::macos) {
    advice = "Apple's Command Line Tools (`xcode-select --install`)";
  }
  return {Code::compiler_missing, fmt::format("No C++ compiler{} was found.", for_target), "",
          fmt::format("Install {}, {}.", advice, search_advice)};
}

Finding why_no_toolkit(const Pairing& pairing) {
  const Host& host = pairing.host;
  const Inventory& inventory = pairing.inventory;
  const Requirements& wanted = pairing.wanted;
  const Backend& backend = pairing.backend;
  Finding no_toolkit = backend.why_no_toolkit(pairing.installed, *backend.vendor);
  no_toolkit.fix += fmt::format(", {}.", search_advice);
  if (wanted.cuda && backend.vendor != default_backend().vendor) {
    no_toolkit = {Code::requirement_unmet, fmt::format("The back end {} uses no CUDA toolkit.", backend.name), "",
                  "Drop `--cuda`, or change `--backend`."};
  } else if (wanted.cuda && !inventory.toolkits.empty()) {
    no_toolkit = {Code::requirement_unmet, fmt::format("No CUDA toolkit matches {}.", wanted.cuda->text()),
                  toolkits_found_for(*wanted.cuda, inventory.toolkits), fmt::format("Install it, {}.", search_advice)};
  } else if (wanted.cuda && no_toolkit.code == Code::toolkit_missing) {
    no_toolkit.message =
        fmt::format("No CUDA toolkit was found, and the requirements ask for {}.", wanted.cuda->text());
  }
  if (wanted.cuda && !wanted.cuda->path.empty() && is_directory(host.files, wanted.cuda->path / "bin")) {
    const Path compiler = as_program(wanted.cuda->path / "bin" / default_backend().compiler_name);
    if (!exists(host.files, compiler)) no_toolkit.fix = fmt::format("{} is missing. {}", compiler, no_toolkit.fix);
  }
  return no_toolkit;
}

}  // namespace

std::optional<Finding> why_system_has_no_toolkit(const Pairing& pairing) {
  const Vendor& vendor = *pairing.backend.vendor;
  const Requirements& wanted = pairing.wanted;
  if (wanted.target) return check_libc(vendor, wanted.target->libc, "the target is " + wanted.target->text());
  auto found = check_libc(vendor, pairing.inventory.system.libc, "");
  for (const Compiler& one : pairing.inventory.compilers) {
    if (!one.usable() || !one.facts || (wanted.compiler && !meets(pairing.host, one, *wanted.compiler))) continue;
    found = check_libc(vendor, one.facts->libc, fmt::format("{} builds for {}", one.cxx, one.facts->target));
    if (!found) break;
  }
  return found;
}

Findings missing_installs(const Pairing& pairing, bool needs_toolkit) {
  const Host& host = pairing.host;
  const Inventory& inventory = pairing.inventory;
  const Requirements& wanted = pairing.wanted;
  if (needs_toolkit && !inventory.cross_processor.empty() && pairing.backend.cross_toolkits == nullptr) {
    const Finding refusal{Code::requirement_unmet,
                          fmt::format("kitprobe cannot cross-compile with the back end {}.", pairing.backend.name), "",
                          "Drop `--backend`, or `--target`."};
    return {wanted.with_origin(wanted.with_origin(refusal, Requirement::backend), Requirement::target)};
  }
  Finding no_compiler = why_no_compiler(pairing);
  // On Windows, a GPU toolkit works with MSVC alone.
  const bool needs_cl = host.is_windows() && (inventory.compilers.empty() || (needs_toolkit && !wanted.compiler));
  if (needs_cl && std::ranges::none_of(inventory.compilers, &Compiler::is_cl)) {
    const VisualStudio* lacking =
        first_where(inventory.visual_studios, [](const VisualStudio& one) { return one.problem.has_value(); });
    no_compiler = {Code::compiler_missing, "No Visual Studio was found.", "", std::string(install_visual_studio)};
    if (lacking != nullptr && lacking->problem) no_compiler = lacking->problem->causing(Exit::unmet);
  }

  Findings missing;
  const auto wants_compiler = [&](const Compiler& one) {
    if (one.usable() && !meets(one, wanted.target)) return false;
    return wanted.compiler ? meets(host, one, *wanted.compiler) : !needs_cl || one.is_cl();
  };
  const auto wants_toolkit = [&](const Toolkit& one) { return !wanted.cuda || meets(host, one, *wanted.cuda); };
  auto no_toolkit = why_system_has_no_toolkit(pairing);
  if (!no_toolkit) no_toolkit = why_unavailable(inventory.toolkits, wants_toolkit, why_no_toolkit(pairing));
  if (no_toolkit && needs_toolkit) {
    missing.push_back(wanted.with_origin(wanted.with_origin(*no_toolkit, Requirement::cuda), Requirement::backend));
  }
  if (const auto lack = why_unavailable(inventory.compilers, wants_compiler, no_compiler))
    missing.push_back(wanted.with_origin(wanted.with_origin(*lack, Requirement::compiler), Requirement::target));
  return missing;
}

}  // namespace kitprobe
