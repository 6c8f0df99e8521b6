#include "toolchains/model/advice.h"

#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

// Whether a version is enough to select this install: it is unique, and a later run will find it without flags.
template <typename Install, typename SameName>
bool is_selected_by_version(const std::vector<Install>& all, const Install& one, SameName has_same_name) {
  const auto is_asked_for = [](const std::string& source) { return source == "--search" || source == "requirement"; };
  return !std::ranges::all_of(one.provenance.found_by, is_asked_for) && std::ranges::count_if(all, has_same_name) == 1;
}

std::string pin_of(const Inventory& inventory, const Compiler& compiler) {
  const std::string target = compiler.cross ? " --target " + compiler.cross->target.text() : "";
  if (const auto& facts = compiler.facts) {
    const Version release = facts->release();
    const auto has_same_name = [&](const Compiler& other) {
      return other.facts && other.facts->family == facts->family && other.facts->release() == release;
    };
    if (is_selected_by_version(inventory.compilers, compiler, has_same_name))
      return fmt::format("{} --compiler {}@{}", target, name_of(facts->family), release);
  }
  return target + " --compiler " + shell_quote(compiler.cxx.text());
}

std::string pin_of(const Inventory& inventory, const Toolkit& toolkit) {
  if (!toolkit.is_cuda()) return "";
  const auto has_same_name = [&](const Toolkit& other) { return other.release() == toolkit.release(); };
  const bool is_unique = is_selected_by_version(inventory.toolkits, toolkit, has_same_name);
  return " --cuda " + (is_unique ? toolkit.release().text() : shell_quote(toolkit.root.text()));
}

enum Manager : std::uint8_t { apt, dnf, zypper, pacman, conda, apk, brew };

constexpr std::array<std::string_view, 7> installers{
    "apt install", "dnf install", "zypper install", "pacman -S", "conda install -c conda-forge",
    "apk add",     "brew install"};

// Indexed by Distribution.
constexpr std::array managers{apt, dnf, dnf, zypper, pacman, apk, brew};

std::string_view name_with(Manager manager, const Package& package) {
  if (manager == apk) return package.with_apk;
  return manager == brew ? package.with_brew : package.names.at(manager);
}

}  // namespace

std::string advise_compiler(const Inventory& inventory, const Compiler& compiler, const Toolkit* toolkit) {
  const bool is_only_one = toolkit == nullptr || inventory.toolkits.size() == 1;
  return fmt::format("Use {}, installed at {}: `kitprobe setup{}{}`.", compiler.label(), compiler.cxx,
                     is_only_one ? "" : pin_of(inventory, *toolkit), pin_of(inventory, compiler));
}

Finding worded_for(const Host& host, Finding finding) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> on_windows{{
      {"Xid errors in `dmesg`", "errors of nvlddmkm in Event Viewer"},
      {"Xid 79 in `dmesg`", "errors of nvlddmkm in Event Viewer"},
      {", or rebuild it for this kernel; under Secure Boot, enrol its key", ""},
      {"LD_PRELOAD, LD_LIBRARY_PATH", "PATH"},
      {"LD_LIBRARY_PATH and in /etc/ld.so.conf.d", "PATH"},
      {"the run path or to LD_LIBRARY_PATH", "PATH"},
      {"CPATH, LIBRARY_PATH", "INCLUDE, LIB, CL, LINK"},
      {"CPATH", "INCLUDE"},
  }};
  if (!host.is_windows()) return finding;
  for (const auto& [of_linux, of_windows] : on_windows) finding.fix = replace_all(finding.fix, of_linux, of_windows);
  return finding;
}

std::string advise_toolkit(const Inventory& inventory, const Toolkit& toolkit) {
  return fmt::format("Use {}, installed at {}: `kitprobe setup{}`.", toolkit.label(), toolkit.root,
                     pin_of(inventory, toolkit));
}

std::string advise_kit(const Inventory& inventory, const Kit& kit, const std::string& more_flags) {
  if (!kit.toolkit) return advise_compiler(inventory, kit.compiler, nullptr);
  return fmt::format("Use {} ({}) with {} ({}): `kitprobe setup{}{}{}`, then its preset or `kitprobe exec`.",
                     kit.toolkit->label(), kit.toolkit->root, kit.compiler.label(), kit.compiler.cxx,
                     pin_of(inventory, *kit.toolkit), pin_of(inventory, kit.compiler), more_flags);
}

std::string with_package(const Inventory& inventory, const Package& package, const Toolkit* toolkit) {
  const bool is_from_conda = toolkit != nullptr && toolkit->is_from_conda;
  if (!is_from_conda && !inventory.distribution) return "";
  const auto distribution = static_cast<std::size_t>(inventory.distribution.value_or(Distribution::debian));
  const Manager manager = is_from_conda ? conda : managers.at(distribution);
  std::string name(name_with(manager, package));
  if (toolkit != nullptr) {
    const Version version = toolkit->version();
    name = replace_all(replace_all(name, "@", std::to_string(version.major())), "#",
                       fmt::format("{}-{}", version.major(), version.minor()));
  }
  if (name.empty() || name.find_first_of("@#") != std::string::npos) return "";
  const bool needs_repository = manager < pacman && !package.vendor.empty();
  return fmt::format(" (`{} {}`{})", installers.at(manager), name,
                     needs_repository ? fmt::format(", from {}'s repository", package.vendor) : "");
}

std::string with_gcc_package(const Inventory& inventory, int version, const Toolkit& toolkit) {
  const char* with_dnf = inventory.distribution == Distribution::rhel ? "gcc-toolset-%-gcc-c++" : "gcc%-c++";
  const Package gcc{{"g++-%", with_dnf, "gcc%-c++", "gcc%", "gxx=%"}};
  return replace_all(with_package(inventory, gcc, &toolkit), "%", std::to_string(version));
}

}  // namespace kitprobe
