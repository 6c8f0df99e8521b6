#include "toolchains/model/advice.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// A version is the shorter way to say it, where a later run will find that one and no other.
template <typename Install, typename SameName>
bool version_will_do(const std::vector<Install>& all, const Install& one, SameName has_same_name) {
  const auto is_asked_for = [](const std::string& source) { return source == "--search" || source == "requirement"; };
  return std::ranges::count_if(all, has_same_name) == 1 && !std::ranges::all_of(one.provenance.found_by, is_asked_for);
}

std::string pin_of(const Inventory& inventory, const Compiler& compiler) {
  if (const auto& facts = compiler.facts) {
    const Version release = facts->version.first(facts->msvc ? 2 : 1);
    const auto has_same_name = [&](const Compiler& other) {
      return other.facts && other.facts->family == facts->family &&
             other.facts->version.first(facts->msvc ? 2 : 1) == release;
    };
    if (version_will_do(inventory.compilers, compiler, has_same_name))
      return fmt::format(" --compiler {}@{}", name_of(facts->family), release);
  }
  return " --compiler " + shell_quote(compiler.cxx.text());
}

std::string pin_of(const Inventory& inventory, const Toolkit& toolkit) {
  const bool is_clear = version_will_do(inventory.toolkits, toolkit, [&](const Toolkit& other) {
    return other.version().first(2) == toolkit.version().first(2);
  });
  return " --cuda " + (is_clear ? toolkit.version().first(2).text() : shell_quote(toolkit.root.text()));
}

enum Manager : std::uint8_t { apt, dnf, zypper, pacman, conda };

struct Package {
  std::string_view what;
  // By Manager. NVIDIA's are from its own repository; @ is the toolkit's major version, and # its release.
  std::array<std::string_view, 5> names;
};

// clang-format off
constexpr auto packages = std::to_array<Package>({
    {"compiler", {"g++", "gcc-c++", "gcc-c++", "gcc", "gxx"}},
    {"cmake", {"cmake", "cmake", "cmake", "cmake", "cmake"}},
    {"ninja", {"ninja-build", "ninja-build", "ninja", "ninja", "ninja"}},
    {"toolkit", {"cuda-toolkit", "cuda-toolkit", "cuda-toolkit", "cuda", "cuda-toolkit"}},
    {"cublas", {"libcublas-dev-#", "libcublas-devel-#", "libcublas-devel-#", "cuda", "libcublas-dev"}},
    {"cufft", {"libcufft-dev-#", "libcufft-devel-#", "libcufft-devel-#", "cuda", "libcufft-dev"}},
    {"curand", {"libcurand-dev-#", "libcurand-devel-#", "libcurand-devel-#", "cuda", "libcurand-dev"}},
    {"cusparse", {"libcusparse-dev-#", "libcusparse-devel-#", "libcusparse-devel-#", "cuda", "libcusparse-dev"}},
    {"cusolver", {"libcusolver-dev-#", "libcusolver-devel-#", "libcusolver-devel-#", "cuda", "libcusolver-dev"}},
    {"nvrtc", {"cuda-nvrtc-dev-#", "cuda-nvrtc-devel-#", "cuda-nvrtc-devel-#", "cuda", "cuda-nvrtc-dev"}},
    {"cudnn", {"libcudnn9-dev-cuda-@", "libcudnn9-devel-cuda-@", "libcudnn9-devel-cuda-@", "cudnn", "cudnn"}},
    {"nccl", {"libnccl-dev", "libnccl-devel", "libnccl-devel", "nccl", "nccl"}},
    {"tensorrt", {"libnvinfer-dev", "libnvinfer-devel", "libnvinfer-devel", "", ""}},
    {"onednn", {"libdnnl-dev", "onednn-devel", "onednn-devel", "onednn", "onednn"}},
});
// clang-format on

constexpr std::array<std::string_view, 5> installers{"apt install", "dnf install", "zypper install", "pacman -S",
                                                     "conda install -c conda-forge"};

Manager manager_of(Distribution distribution) {
  constexpr std::array managers{apt, dnf, dnf, zypper, pacman};
  return managers.at(static_cast<std::size_t>(distribution));
}

std::string package_name(const std::string& what, Manager source, bool has_toolsets, const Toolkit* toolkit) {
  if (const auto version = after(what, "gcc-")) {
    constexpr std::array shapes{"g++-@", "gcc@-c++", "gcc@-c++", "gcc@", "gxx=@"};
    return replace_all(has_toolsets ? "gcc-toolset-@-gcc-c++" : shapes.at(source), "@", *version);
  }
  const Package* package = first_where(packages, [&](const Package& one) { return one.what == what; });
  const std::string name(package == nullptr ? "" : package->names.at(source));
  if (toolkit == nullptr) return name.find_first_of("@#") == std::string::npos ? name : "";
  const Version version = toolkit->version();
  return replace_all(replace_all(name, "@", std::to_string(version.major())), "#",
                     fmt::format("{}-{}", version.major(), version.minor()));
}

}  // namespace

std::string advise_compiler(const Inventory& inventory, const Compiler& compiler, const Toolkit* toolkit) {
  const bool is_only_one = toolkit == nullptr || inventory.toolkits.size() == 1;
  return fmt::format("Use {}, installed at {}: `kitprobe setup{}{}`.", compiler.label(), compiler.cxx,
                     is_only_one ? "" : pin_of(inventory, *toolkit), pin_of(inventory, compiler));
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

std::string with_package(const Inventory& inventory, const std::string& what, const Toolkit* toolkit) {
  const bool is_condas = toolkit != nullptr && toolkit->is_from_conda;
  if (!is_condas && !inventory.distribution) return "";
  const Distribution distribution = inventory.distribution.value_or(Distribution::debian);
  const Manager source = is_condas ? conda : manager_of(distribution);
  const std::string name = package_name(what, source, source == dnf && distribution == Distribution::rhel, toolkit);
  const bool is_nvidias =
      source < pacman && (name.starts_with("cuda") || name.starts_with("libcu") || name.starts_with("libn"));
  return name.empty()
             ? ""
             : fmt::format(" (`{} {}`{})", installers.at(source), name, is_nvidias ? ", from NVIDIA's repository" : "");
}

}  // namespace kitprobe
