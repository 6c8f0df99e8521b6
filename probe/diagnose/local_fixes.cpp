#include "probe/diagnose/local_fixes.h"

#include <climits>

#include "probe/diagnose/logs.h"
#include "toolchains/host/format.h"
#include "toolchains/host/lists.h"
#include "toolchains/kits/advice.h"
#include "toolchains/kits/pairing.h"
#include "toolchains/libraries/loader.h"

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

Fix use_toolkit(const Scene& scene, const std::function<bool(const Toolkit&)>& fits) {
  return use_a_kit(scene, [&](const Kit&, const Toolkit& toolkit, const CompilerFacts&) { return fits(toolkit); });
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
  return use_toolkit(scene, knows_it);
}

Fix use_toolkit_with_standard(const Scene& scene) {
  const int year = int_after(scene.log.error, "'c++").value_or(0);
  return use_toolkit(scene,
                     [&](const Toolkit& toolkit) { return toolkit.facts && has(toolkit.facts->standards, year); });
}

Fix use_newest_cmake(const Scene& scene) {
  const Version least = Version::parse_start(after(scene.log.error, "CMake ").value_or("")).value_or(Version{3, 24});
  const BuildTool* cmake = first_where(scene.inventory.build_tools, [&](const BuildTool& one) {
    return one.kind == ToolKind::cmake && one.version >= least;
  });
  if (cmake == nullptr) return fmt::format("Install CMake {} or later: `pip install cmake`.", least);
  return fmt::format("Use CMake {}, installed at {}: `kitprobe setup --cmake {}`.", cmake->version.value_or(Version()),
                     cmake->path, shell_quote(cmake->path.text()));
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

std::string put_on_loader_path(const Path& folder) {
  return fmt::format("{} has it: `export LD_LIBRARY_PATH={}`, or give programs that run path.", folder,
                     shell_quote(folder.text()));
}

Fix find_the_library(const Scene& scene) {
  const auto words = split(before(scene.log.error, ": cannot open shared"), " ");
  Paths folders = map_to(scene.inventory.toolkits, &Toolkit::library_folder);
  for (const Library& library : scene.inventory.libraries) folders.push_back(library.file.parent());
  const Path* folder = first_where(folders, [&](const Path& one) {
    return !words.empty() && !one.empty() && exists(scene.host.files, one / words.back());
  });
  return folder == nullptr ? std::nullopt : Fix(put_on_loader_path(*folder));
}

Fix find_libstdcxx(const Scene& scene) {
  const std::string symbol(before(after(scene.log.error, "version `").value_or("?"), "'"));
  for (const Compiler& compiler : scene.inventory.compilers) {
    const Path file = own_libstdcxx(scene.host.files, compiler);
    bool defines_it = false;
    search_file(scene.host.files, file, symbol + '\0', [&](std::string_view) { return defines_it = true; });
    if (defines_it) return put_on_loader_path(file.parent());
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
  return "Install it" + with_package(scene.inventory, name, scene.toolkit) + ".";
}

Fix fix_for(const Scene& scene, Code code) {
  const auto has_nvtoolsext = [&](const Toolkit& one) {
    return !glob(scene.host.files, one.library_folder, "*nvToolsExt*").empty();
  };
  switch (code) {
    case Code::host_compiler_too_new:
    case Code::glibc_math_clash:
    case Code::host_library_unsupported:
    case Code::gcc11_parameter_packs:
    case Code::msvc_too_new:
    case Code::msvc_stl_needs_newer_cuda:
    case Code::msvc_traditional_preprocessor:
    case Code::mingw_host_compiler:
    case Code::vcvars_missing:
    case Code::vs_integration_missing:
    case Code::cuda_path_variable_missing:
    case Code::nvcc_not_on_path:
    case Code::architectures_empty:
    case Code::findcuda_other_toolkit:
    case Code::stale_cmake_cache:
    case Code::stdcxxfs_missing:
    case Code::host_compiler_mixed:
      return use_a_preset(scene);
    case Code::float_types_unknown:
    case Code::intrinsics_unknown_to_nvcc:
      return use_library_release(scene, 9, 12);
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
      return use_toolkit(scene, has_nvtoolsext);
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
  if (!fix) return finding;
  if (finding.code == Code::arch_too_new && scene.toolkit != nullptr) {
    finding.code = Code::toolkit_shadowed;
    finding.message = fmt::format(
        "The build took {}, which does not know that architecture, though a toolkit that does is installed.",
        scene.toolkit->label());
  }
  finding.fix = *fix;
  return finding;
}

}  // namespace kitprobe
