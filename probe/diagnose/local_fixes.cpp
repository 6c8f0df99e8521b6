#include "probe/diagnose/local_fixes.h"

#include <climits>

#include "probe/diagnose/logs.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/pairing.h"
#include "toolchains/libraries/detect.h"
#include "toolchains/libraries/loader.h"
#include "toolchains/model/advice.h"

namespace kitprobe {
namespace {

using Fix = std::optional<std::string>;
using KitTest = std::function<bool(const Kit&, const Toolkit&, const CompilerFacts&)>;

// The kit that passes `fits` and changes least of what the build had.
Fix use_a_kit(const Scene& scene, const KitTest& fits, const Requirements& wanted = {},
              const std::string& more_flags = "") {
  std::vector<Kit> kits = Pairing{scene.host, scene.inventory, wanted}.all_kits();
  std::erase_if(kits, [&](const Kit& kit) {
    return kit.is_rejected() || !kit.toolkit || !kit.compiler.facts || !fits(kit, *kit.toolkit, *kit.compiler.facts);
  });
  const auto changes = [&](const Kit& kit) {
    return std::tuple(has_caveat(kit),
                      scene.toolkit != nullptr && kit.toolkit && kit.toolkit->root != scene.toolkit->root,
                      scene.compiler != nullptr && kit.compiler.cxx != scene.compiler->cxx);
  };
  if (kits.empty()) return std::nullopt;
  return advise_kit(scene.inventory, *std::ranges::min_element(kits, {}, changes), more_flags);
}

bool any_kit(const Kit&, const Toolkit&, const CompilerFacts&) {
  return true;
}

Fix use_a_preset(const Scene& scene) {
  return use_a_kit(scene, any_kit);
}

Fix use_library_release(const Scene& scene, int least, int most) {
  return use_a_kit(scene, [&](const Kit&, const Toolkit&, const CompilerFacts& facts) {
    return facts.library_release >= least && facts.library_release <= most;
  });
}

Fix use_toolkit(const Scene& scene, const std::function<bool(const Toolkit&)>& fits,
                const std::string& more_flags = "") {
  const auto has_it = [&](const Kit&, const Toolkit& toolkit, const CompilerFacts&) { return fits(toolkit); };
  return use_a_kit(scene, has_it, {}, more_flags);
}

// No preset outranks what the build's own command line says.
Fix without(std::string_view own, const Fix& fix) {
  return fix ? Fix(fmt::format("{} Drop any {} of the build's own.", *fix, own)) : fix;
}

Fix use_the_systems_glibc(const Scene& scene) {
  const auto needed = Version::parse_start(after(scene.log.error, "@GLIBC_").value_or(""));
  return use_a_kit(scene, [&](const Kit& kit, const Toolkit&, const CompilerFacts& facts) {
    return needed ? facts.glibc >= *needed : kit.compiler.cxx.text().starts_with("/usr/");
  });
}

Fix use_a_newer_compiler(const Scene& scene) {
  const bool needs_20 =
      contains(scene.log.error, "++2") || contains(scene.log.error, "std_2") || contains(scene.log.error, "CXX2");
  return use_library_release(scene, needs_20 ? 11 : 9, INT_MAX);
}

Fix use_toolkit_with_architecture(const Scene& scene) {
  const auto named = architecture_in(scene.log.error);
  if (!named) return std::nullopt;
  const auto knows_it = [&](const Toolkit& toolkit) {
    return toolkit.facts && has(map_to(toolkit.facts->architectures, &Architecture::name), named->name());
  };
  return use_toolkit(scene, knows_it, " --arch " + named->name());
}

std::string ask_for_architecture(const std::string& name) {
  return fmt::format(
      "`-gencode arch=compute_{0},code=sm_{0}`, `-DCMAKE_CUDA_ARCHITECTURES={0}` or `kitprobe setup --arch {0}`", name);
}

// Where no toolkit that is installed knows the one that was asked for.
Fix use_nearest_architecture(const Scene& scene, bool is_too_new) {
  if (scene.toolkit == nullptr || !scene.toolkit->facts || scene.toolkit->facts->architectures.empty())
    return std::nullopt;
  const auto [oldest, newest] = std::ranges::minmax(scene.toolkit->facts->architectures);
  if (!is_too_new) {
    return fmt::format("Take it off the list, or install an older toolkit. {} begins at {}: {}.",
                       scene.toolkit->label(), oldest.number, ask_for_architecture(std::to_string(oldest.number)));
  }
  return fmt::format(
      "Install a newer toolkit. Until then, a newer GPU runs the PTX of {0}: `-arch=compute_{0}`, "
      "`-DCMAKE_CUDA_ARCHITECTURES={0}` or `kitprobe setup --arch {0}`.",
      newest.number);
}

Fix use_architecture_with_feature(const Scene& scene) {
  const std::string& line = scene.log.error;
  if (contains(line, "wgmma")) return fmt::format("Build that source for 90a alone: {}.", ask_for_architecture("90a"));
  auto least = int_after(line, "requires .target sm_");
  if (contains(line, "\"__hfma")) least = 53;
  if (contains(line, "\"__dp4a")) least = 61;
  if (!least) return std::nullopt;
  return fmt::format("Build for no architecture below {}, as with {}.", *least,
                     ask_for_architecture(std::to_string(*least)));
}

Fix name_the_architectures(const Scene& scene) {
  if (scene.toolkit == nullptr || !scene.toolkit->usable()) return std::nullopt;
  const Architectures list = scene.toolkit->backend->default_architectures(*scene.toolkit, scene.inventory.gpu);
  if (contains(scene.log.error, "arch_list")) {
    const Strings capabilities = map_to(list, [](const Architecture& one) { return one.capability().text(); });
    return fmt::format("Name the GPUs that it is for: `export TORCH_CUDA_ARCH_LIST={}`.",
                       shell_quote(join(capabilities, ";")));
  }
  return fmt::format(
      "Name them: `-DCMAKE_CUDA_ARCHITECTURES={}`, or `kitprobe setup --arch {}`. Where the project sets a "
      "target's CUDA_ARCHITECTURES itself, mend that line.",
      shell_quote(text_of(list, ";")), text_of(list, ","));
}

Fix build_for_the_gpus(const Scene& scene) {
  if (scene.toolkit == nullptr || !scene.toolkit->usable() || scene.inventory.gpu.visible().empty())
    return std::nullopt;
  const Architectures list = scene.toolkit->backend->default_architectures(*scene.toolkit, scene.inventory.gpu);
  if (list.size() != 1) return name_the_architectures(scene);
  return fmt::format("Build for this machine's GPU: {}. Or take a wheel that has it.",
                     ask_for_architecture(list.front().name()));
}

std::string ask_for_standard(int year) {
  return fmt::format("`-std=c++{0}`, or `-DCMAKE_CUDA_STANDARD={0}`", year);
}

Fix use_toolkit_with_standard(const Scene& scene) {
  const int year = int_after(scene.log.error, "'c++").value_or(int_after(scene.log.error, "\"CUDA").value_or(0));
  const auto knows_it = [&](const Toolkit& toolkit) { return toolkit.facts && has(toolkit.facts->standards, year); };
  if (auto fix = use_toolkit(scene, knows_it, fmt::format(" --std {}", year))) return fix;
  if (scene.toolkit == nullptr || !scene.toolkit->facts || scene.toolkit->facts->standards.empty()) return std::nullopt;
  const int newest = std::ranges::max(scene.toolkit->facts->standards);
  return fmt::format("{} ends at C++{}: give CUDA sources {}.", scene.toolkit->label(), newest,
                     ask_for_standard(newest));
}

Fix raise_the_standard(const Scene& scene) {
  const auto year = int_after(scene.log.error, "at least C++");
  return year ? Fix(fmt::format("Give CUDA sources {}.", ask_for_standard(*year))) : std::nullopt;
}

Fix hand_the_flag_on(const Scene& scene) {
  const auto flag = after(scene.log.error, "Unknown option '");
  if (!flag) return std::nullopt;
  return fmt::format("Write `-Xcompiler={}` in its place; in CMake, limit it with `$<COMPILE_LANGUAGE:CXX>`.",
                     before(*flag, "'"));
}

// A symbol with the old std::string shows which side is behind. One with the new may as well be of another release.
Fix use_the_new_abi(const Scene& scene) {
  const std::string& line = scene.log.error;
  if (!contains(line, "std::string") && !line.ends_with("Ss")) return std::nullopt;
  return "It was built for the old std::string. Rebuild it with `-D_GLIBCXX_USE_CXX11_ABI=1`, or with `kitprobe setup "
         "--match-python PYTHON`.";
}

Fix use_newest_cmake(const Scene& scene) {
  const Version usual = contains(scene.log.error, "CUDA20") ? Version{3, 25, 2} : Version{3, 24};
  const Version least = Version::parse_start(after(scene.log.error, "CMake ").value_or("")).value_or(usual);
  const BuildTool* cmake = first_where(scene.inventory.build_tools, [&](const BuildTool& one) {
    return one.kind == ToolKind::cmake && one.version >= least;
  });
  if (cmake == nullptr) return fmt::format("Install CMake {} or later: `pip install cmake`.", least);
  return fmt::format("Use CMake {}, installed at {}: `kitprobe setup --cmake {}`, then `kitprobe exec`.",
                     cmake->version.value_or(Version()), cmake->path, shell_quote(cmake->path.text()));
}

Fix pass_the_folders(const Scene& scene) {
  if (scene.toolkit == nullptr) return std::nullopt;
  return fmt::format("Pass the real folders: `-I{} -L{}`; in CMake, link `CUDA::cudart`.",
                     scene.toolkit->include_folder, scene.toolkit->library_folder);
}

Fix pass_cccl(const Scene& scene) {
  if (scene.toolkit == nullptr || !is_folder(scene.host.files, scene.toolkit->include_folder / "cccl"))
    return pass_the_folders(scene);
  return fmt::format("Add `-I{}/cccl`; in CMake, link `CCCL::CCCL`.", scene.toolkit->include_folder);
}

Fix link_the_stub(const Scene& scene) {
  const Path stub = scene.toolkit == nullptr ? Path() : scene.toolkit->library_folder / "stubs/libcuda.so";
  if (!exists(scene.host.files, stub)) return std::nullopt;
  return fmt::format(
      "Link the stub: `-L{} -lcuda`, or `CUDA::cuda_driver` in CMake. Never put its folder on LD_LIBRARY_PATH.",
      stub.parent());
}

std::string put_on_loader_path(const Host& host, const Path& folder) {
  return fmt::format("{} has it: `export LD_LIBRARY_PATH={}{}`, or give programs that run path.", folder,
                     shell_quote(folder.text()),
                     host.environment.get("LD_LIBRARY_PATH").empty() ? "" : ":$LD_LIBRARY_PATH");
}

Fix find_the_library(const Scene& scene) {
  const auto words = split(before(scene.log.error, ": cannot open shared"), " ");
  Paths folders = map_to(scene.inventory.toolkits, &Toolkit::library_folder);
  for (const Library& library : scene.inventory.libraries) folders.push_back(library.file.parent());
  const Path* folder = first_where(folders, [&](const Path& one) {
    return !words.empty() && !one.empty() && exists(scene.host.files, one / words.back());
  });
  return folder == nullptr ? std::nullopt : Fix(put_on_loader_path(scene.host, *folder));
}

Fix find_libstdcxx(const Scene& scene) {
  const std::string symbol(before(after(scene.log.error, "version `").value_or("?"), "'"));
  const auto words = split(before(scene.log.error, ": version `"), " ");
  const Path taken = resolve(scene.host.files, scene.host.path(std::string(words.empty() ? "" : words.back())));
  const Path prefix = taken.parent().parent();
  for (const Compiler& compiler : scene.inventory.compilers) {
    const Path file = own_libstdcxx(scene.host.files, compiler);
    bool defines_it = false;
    search_file(scene.host.files, file, symbol + '\0', [&](std::string_view) { return defines_it = true; });
    if (!defines_it) continue;
    if (!is_folder(scene.host.files, prefix / "conda-meta")) return put_on_loader_path(scene.host, file.parent());
    // The run path of conda's programs outranks LD_LIBRARY_PATH.
    return fmt::format(
        "Update conda's copy: `conda install -p {} -c conda-forge libstdcxx`. Until then, `export LD_PRELOAD={}`.",
        shell_quote(prefix.text()), shell_quote(file.text()));
  }
  return std::nullopt;
}

Fix find_development_files(const Scene& scene) {
  const std::string line = lowercase(scene.log.error);
  const LibraryKind* kind = nullptr;
  for (const LibraryKind& one : library_kinds()) {
    if (contains(line, one.file_stem) || contains(line, one.name)) kind = &one;
  }
  if (kind == nullptr) return std::nullopt;
  const std::string name(kind->name);
  const auto has_it = [&](const Kit& kit, const Toolkit&, const CompilerFacts&) { return !kit.libraries.empty(); };
  if (auto fix = use_a_kit(scene, has_it, {.libraries = {{LibraryNeed{kind}}}}, " --with " + name)) return fix;
  const Library* library = first_where(scene.inventory.libraries, [&](const Library& one) { return one.kind == kind; });
  if (library != nullptr)
    return fmt::format("Pass its folders: `-I{} -L{}`.", library->include_folder, library->file.parent());
  return "Install it" + with_package(scene.inventory, kind->package, scene.toolkit) +
         ", or switch it off in the project.";
}

Fix fix_for(const Scene& scene, Code code) {
  const auto has_nvtoolsext = [&](const Toolkit& one) {
    return !glob(scene.host.files, one.library_folder, "*nvToolsExt*").empty();
  };
  switch (code) {
    case Code::host_compiler_too_new:
    case Code::glibc_math_clash:
    case Code::host_library_unsupported:
      return without("-ccbin", use_a_preset(scene));
    case Code::gcc11_parameter_packs:
      return without("-ccbin", use_a_kit(scene, [](const Kit&, const Toolkit& toolkit, const CompilerFacts& facts) {
                       return toolkit.version() >= Version{11, 6} || facts.library_release < 11;
                     }));
    case Code::msvc_too_new:
    case Code::msvc_stl_needs_newer_cuda:
    case Code::msvc_traditional_preprocessor:
    case Code::mingw_host_compiler:
    case Code::vcvars_missing:
    case Code::vs_integration_missing:
    case Code::cuda_path_variable_missing:
    case Code::nvcc_not_on_path:
    case Code::stdcxxfs_missing:
      return use_a_preset(scene);
    case Code::host_compiler_mixed:
      return std::string(trim(general_finding(code, "").fix + " " + use_a_preset(scene).value_or("")));
    case Code::findcuda_other_toolkit:
      return without("CUDA_TOOLKIT_ROOT_DIR", use_a_preset(scene));
    case Code::stale_cmake_cache:
      return "Configure again with `--fresh`; before CMake 3.24, delete CMakeCache.txt in the build folder.";
    case Code::architectures_empty:
    case Code::native_without_gpu:
      return name_the_architectures(scene);
    case Code::no_kernel_image:
      return build_for_the_gpus(scene);
    case Code::arch_lacks_feature:
      return use_architecture_with_feature(scene);
    case Code::standard_too_old:
      return raise_the_standard(scene);
    case Code::host_flags_reach_nvcc:
      return hand_the_flag_on(scene);
    case Code::cxx11_abi_mismatch:
      return use_the_new_abi(scene);
    case Code::float_types_unknown:
    case Code::intrinsics_unknown_to_nvcc:
      return without("-ccbin", use_library_release(scene, 9, 12));
    case Code::host_compiler_too_old:
      return use_a_newer_compiler(scene);
    case Code::sysroot_mismatch:
      return use_the_systems_glibc(scene);
    case Code::arch_too_new:
    case Code::arch_removed:
      return use_toolkit_with_architecture(scene);
    case Code::standard_too_new:
      return use_toolkit_with_standard(scene);
    case Code::cuda_api_removed:
      return use_toolkit(scene, [](const Toolkit& one) { return one.version() < Version{13}; });
    case Code::nvtoolsext_removed:
      return use_toolkit(scene, has_nvtoolsext)
          .value_or(
              "NVTX 3 is only headers: link `CUDA::nvtx3` in its place, and drop -lnvToolsExt. If PyTorch links it, "
              "use a newer one.");
    case Code::torch_cuda_mismatch: {
      const int major = int_after(after(scene.log.error, "to compile").value_or(""), "(").value_or(0);
      return use_toolkit(scene, [&](const Toolkit& one) { return one.version().major() == major; });
    }
    case Code::cmake_too_old:
      return use_newest_cmake(scene);
    case Code::toolkit_layout_unexpected:
      return pass_the_folders(scene);
    case Code::cccl_headers_moved:
      return pass_cccl(scene);
    case Code::driver_link_library_missing:
      return link_the_stub(scene);
    case Code::runtime_library_not_found:
      return find_the_library(scene);
    case Code::libstdcxx_runtime_too_old:
      return find_libstdcxx(scene);
    case Code::library_missing:
    case Code::tensorrt_missing:
      return find_development_files(scene);
    default:
      return std::nullopt;
  }
}

}  // namespace

Finding with_local_fix(const Scene& scene, Finding finding) {
  const Fix fix = fix_for(scene, finding.code);
  const bool is_too_new = finding.code == Code::arch_too_new;
  if (!fix && (is_too_new || finding.code == Code::arch_removed))
    finding.fix = use_nearest_architecture(scene, is_too_new).value_or(finding.fix);
  if (!fix) return finding;
  if (is_too_new && scene.toolkit != nullptr) {
    finding.code = Code::toolkit_shadowed;
    finding.message = fmt::format(
        "The build took {}, which does not know that architecture, though a toolkit that does is installed.",
        scene.toolkit->label());
  }
  finding.fix = *fix;
  return finding;
}

}  // namespace kitprobe
