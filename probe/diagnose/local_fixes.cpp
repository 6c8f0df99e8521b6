#include "probe/diagnose/local_cause.h"

#include <climits>

#include "probe/diagnose/log/log_reader.h"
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

// Recommends the kit that passes `fits` and differs least from the failed build's tools.
Fix use_a_kit(const FailedBuild& failed, const KitTest& fits, const Requirements& wanted = {},
              const std::string& more_flags = "") {
  std::vector<Kit> kits = Pairing{failed.host, failed.inventory, wanted, {}, {}, &default_backend()}.all_kits();
  std::erase_if(kits, [&](const Kit& kit) {
    return kit.is_rejected() || !kit.toolkit || !kit.compiler.facts || !fits(kit, *kit.toolkit, *kit.compiler.facts);
  });
  const auto changes = [&](const Kit& kit) {
    return std::tuple(has_caveat(kit),
                      failed.toolkit != nullptr && kit.toolkit && kit.toolkit->root != failed.toolkit->root,
                      failed.compiler != nullptr && kit.compiler.cxx != failed.compiler->cxx);
  };
  if (kits.empty()) return std::nullopt;
  return advise_kit(failed.inventory, *std::ranges::min_element(kits, {}, changes), more_flags);
}

Fix use_a_preset(const FailedBuild& failed) {
  return use_a_kit(failed, [](const auto&...) { return true; });
}

Fix use_library_release(const FailedBuild& failed, int least, int most) {
  return use_a_kit(failed, [&](const Kit&, const Toolkit&, const CompilerFacts& facts) {
    return facts.library_release >= least && facts.library_release <= most;
  });
}

Fix use_toolkit(const FailedBuild& failed, const std::function<bool(const Toolkit&)>& fits,
                const std::string& more_flags = "") {
  const auto has_it = [&](const Kit&, const Toolkit& toolkit, const CompilerFacts&) { return fits(toolkit); };
  return use_a_kit(failed, has_it, {}, more_flags);
}

Fix use_the_systems_glibc(const FailedBuild& failed) {
  const auto needed = Version::parse_start(after(failed.log.error, "@GLIBC_").value_or(""));
  return use_a_kit(failed, [&](const Kit& kit, const Toolkit&, const CompilerFacts& facts) {
    return needed ? facts.glibc >= *needed : kit.compiler.cxx.text().starts_with("/usr/");
  });
}

Fix use_a_newer_compiler(const FailedBuild& failed) {
  const bool needs_20 =
      contains(failed.log.error, "++2") || contains(failed.log.error, "std_2") || contains(failed.log.error, "CXX2");
  return use_library_release(failed, needs_20 ? 11 : 9, INT_MAX);
}

bool knows_the_architecture(const FailedBuild& failed, const Toolkit& toolkit) {
  const auto named = Architecture::parse(failed.log.event.name);
  return named && toolkit.facts && has(map_to(toolkit.facts->architectures, &Architecture::name), named->name());
}

// Only where nvcc itself refused: a framework's list of architectures does not change with the toolkit.
bool is_refused_by_nvcc(const FailedBuild& failed) {
  return contains(failed.log.error, "nvcc") || contains(failed.log.error, "ptxas");
}

Fix use_toolkit_with_architecture(const FailedBuild& failed) {
  const auto named = Architecture::parse(failed.log.event.name);
  if (!named || !is_refused_by_nvcc(failed)) return std::nullopt;
  return use_toolkit(failed, std::bind_front(knows_the_architecture, std::cref(failed)), " --arch " + named->name());
}

Fix use_toolkit_with_name(const FailedBuild& failed) {
  const auto& name = failed.log.causes.lacked;
  if (!name) return std::nullopt;
  return use_toolkit(failed, [&](const Toolkit& one) {
    const Version release = one.version().first(2);
    return release >= name->first && (name->removed_in.empty() || release <= name->last);
  });
}

std::string ask_for_architecture(const std::string& name) {
  return fmt::format(
      "`-gencode arch=compute_{0},code=sm_{0}`, `-DCMAKE_CUDA_ARCHITECTURES={0}` or `kitprobe setup --arch {0}`", name);
}

// The fallback when no installed toolkit supports the requested architecture.
Fix use_nearest_architecture(const FailedBuild& failed, bool is_too_new) {
  if (failed.toolkit == nullptr || !failed.toolkit->facts || failed.toolkit->facts->architectures.empty() ||
      !is_refused_by_nvcc(failed) || knows_the_architecture(failed, *failed.toolkit))
    return std::nullopt;
  const auto [oldest, newest] = std::ranges::minmax(failed.toolkit->facts->architectures);
  if (!is_too_new) {
    return fmt::format("Take it off the list, or install an older toolkit. {} begins at {}: {}.",
                       failed.toolkit->label(), oldest.number, ask_for_architecture(std::to_string(oldest.number)));
  }
  return fmt::format(
      "Install a newer toolkit: give `kitprobe install` that architecture as `--arch`. Until then, a newer GPU runs "
      "the PTX of {0}: `-arch=compute_{0}`, "
      "`-DCMAKE_CUDA_ARCHITECTURES={0}` or `kitprobe setup --arch {0}`.",
      newest.number);
}

Fix use_architecture_with_feature(const FailedBuild& failed) {
  const std::string& line = failed.log.error;
  if (contains(line, "wgmma")) return fmt::format("Build that source for 90a alone: {}.", ask_for_architecture("90a"));
  auto least = int_after(line, "requires .target sm_");
  if (contains(line, "\"__hfma")) least = 53;
  if (contains(line, "\"__dp4a")) least = 61;
  if (!least) return std::nullopt;
  return fmt::format("Build for no architecture below {}, as with {}.", *least,
                     ask_for_architecture(std::to_string(*least)));
}

Fix name_the_architectures(const FailedBuild& failed) {
  if (failed.toolkit == nullptr || !failed.toolkit->usable()) return std::nullopt;
  const Architectures list = failed.toolkit->backend->default_architectures(*failed.toolkit, failed.inventory.gpu);
  if (contains(failed.log.error, "IndexError")) {  // from PyTorch, whose list of GPUs is empty
    const Strings capabilities = map_to(list, [](const Architecture& one) { return one.capability().text(); });
    return fmt::format("Name the GPUs that it is for: `export TORCH_CUDA_ARCH_LIST={}`.",
                       shell_quote(join(capabilities, ";")));
  }
  return fmt::format(
      "Name them: `-DCMAKE_CUDA_ARCHITECTURES={}`, or `kitprobe setup --arch {}`. Where the project sets a "
      "target's CUDA_ARCHITECTURES itself, fix that line.",
      shell_quote(text_of(list, ";")), text_of(list, ","));
}

Fix build_for_the_gpus(const FailedBuild& failed) {
  if (failed.toolkit == nullptr || !failed.toolkit->usable() || failed.inventory.gpu.visible().empty())
    return std::nullopt;
  const Architectures list = failed.toolkit->backend->default_architectures(*failed.toolkit, failed.inventory.gpu);
  if (list.size() != 1) return name_the_architectures(failed);
  return fmt::format("Build for this machine's GPU: {}. Or take a wheel that has it.",
                     ask_for_architecture(list.front().name()));
}

std::string ask_for_standard(int year) {
  return fmt::format("`-std=c++{0}`, or `-DCMAKE_CUDA_STANDARD={0}`", year);
}

Fix use_toolkit_with_standard(const FailedBuild& failed) {
  const int year = int_after(failed.log.error, "'c++").value_or(int_after(failed.log.error, "\"CUDA").value_or(0));
  const auto knows_it = [&](const Toolkit& toolkit) { return toolkit.facts && has(toolkit.facts->standards, year); };
  if (auto fix = use_toolkit(failed, knows_it, fmt::format(" --std {}", year))) return fix;
  if (failed.toolkit == nullptr || !failed.toolkit->facts || failed.toolkit->facts->standards.empty())
    return std::nullopt;
  const int newest = std::ranges::max(failed.toolkit->facts->standards);
  return fmt::format("{} ends at C++{}: give CUDA sources {}.", failed.toolkit->label(), newest,
                     ask_for_standard(newest));
}

Fix raise_the_standard(const FailedBuild& failed) {
  const auto year = int_after(failed.log.error, "at least C++");
  return year ? Fix(fmt::format("Give CUDA sources {}.", ask_for_standard(*year))) : std::nullopt;
}

Fix forward_host_flag(const FailedBuild& failed) {
  const auto flag = after(failed.log.error, "Unknown option '");
  if (!flag) return std::nullopt;
  return fmt::format("Write `-Xcompiler={}` in its place; in CMake, limit it with `$<COMPILE_LANGUAGE:CXX>`.",
                     before(*flag, "'"));
}

// A symbol with the old std::string proves an ABI mismatch. One with the new could also come from another release.
Fix use_the_new_abi(const FailedBuild& failed) {
  const std::string& line = failed.log.error;
  if (!contains(line, "std::string") && !line.ends_with("Ss")) return std::nullopt;
  return "It was built for the old std::string. Rebuild it with `-D_GLIBCXX_USE_CXX11_ABI=1`, or with `kitprobe setup "
         "--match-python python`.";
}

Fix use_newest_cmake(const FailedBuild& failed) {
  const Version usual = contains(failed.log.error, "CUDA20") ? Version{3, 25, 2} : Version{3, 24};
  const Version least = Version::parse_start(after(failed.log.error, "CMake ").value_or("")).value_or(usual);
  const BuildTool* cmake = first_where(failed.inventory.build_tools, [&](const BuildTool& one) {
    return one.kind == ToolKind::cmake && one.version >= least;
  });
  if (cmake == nullptr)
    return fmt::format(
        "Install CMake {0} or later: `pip install cmake`, or `kitprobe setup --install --cmake '>={0}'`.", least);
  return fmt::format("Use CMake {}, installed at {}: `kitprobe setup --cmake {}`, then `kitprobe exec`.",
                     cmake->version.value_or(Version()), cmake->path, shell_quote(cmake->path.text()));
}

Fix pass_the_dirs(const FailedBuild& failed) {
  if (failed.toolkit == nullptr) return std::nullopt;
  return fmt::format("Pass the real directories: `-I{} -L{}`; in CMake, link `CUDA::cudart`.",
                     failed.toolkit->include_dir, failed.toolkit->library_dir);
}

Fix pass_cccl(const FailedBuild& failed) {
  if (failed.toolkit == nullptr || !is_directory(failed.host.files, failed.toolkit->include_dir / "cccl"))
    return pass_the_dirs(failed);
  return fmt::format("Add `-I{}/cccl`; in CMake, link `CCCL::CCCL`.", failed.toolkit->include_dir);
}

Fix link_the_stub(const FailedBuild& failed) {
  const Path stub = failed.toolkit == nullptr ? Path() : failed.toolkit->library_dir / "stubs/libcuda.so";
  if (!exists(failed.host.files, stub)) return std::nullopt;
  return fmt::format(
      "Link the stub: `-L{} -lcuda`, or `CUDA::cuda_driver` in CMake. Never put its directory on LD_LIBRARY_PATH.",
      stub.parent());
}

std::string put_on_loader_path(const Host& host, const Path& dir) {
  return fmt::format("{} has it: `export LD_LIBRARY_PATH={}{}`, or give programs that run path.", dir,
                     shell_quote(dir.text()),
                     host.environment.get("LD_LIBRARY_PATH").empty() ? "" : ":$LD_LIBRARY_PATH");
}

Fix find_the_library(const FailedBuild& failed) {
  const auto words = split(before(failed.log.error, ": cannot open shared"), " ");
  Paths dirs = map_to(failed.inventory.toolkits, &Toolkit::library_dir);
  for (const Library& library : failed.inventory.libraries) dirs.push_back(library.file.parent());
  const Path* dir = first_where(dirs, [&](const Path& one) {
    return !words.empty() && !one.empty() && exists(failed.host.files, one / words.back());
  });
  return dir == nullptr ? std::nullopt : Fix(put_on_loader_path(failed.host, *dir));
}

Fix find_libstdcxx(const FailedBuild& failed) {
  const std::string symbol(before(after(failed.log.error, "version `").value_or("?"), "'"));
  const auto words = split(before(failed.log.error, ": version `"), " ");
  const Path taken = resolve(failed.host.files, failed.host.path(std::string(words.empty() ? "" : words.back())));
  const Path prefix = taken.parent().parent();
  for (const Compiler& compiler : failed.inventory.compilers) {
    const Path file = own_libstdcxx(failed.host.files, compiler);
    bool defines_it = false;
    search_file(failed.host.files, file, symbol + '\0', [&](std::string_view) { return defines_it = true; });
    if (!defines_it) continue;
    if (!is_directory(failed.host.files, prefix / "conda-meta")) return put_on_loader_path(failed.host, file.parent());
    // The run path of conda's programs outranks LD_LIBRARY_PATH.
    return fmt::format(
        "Update conda's copy: `conda install -p {} -c conda-forge libstdcxx`. Until then, `export LD_PRELOAD={}`.",
        shell_quote(prefix.text()), shell_quote(file.text()));
  }
  return std::nullopt;
}

// Directories and source locations are ignored, since "cuda" is in so many of them. The longest name wins.
const LibraryKind* library_named_in(std::string_view error) {
  std::string names;
  for (const std::string_view word : split(error, " ")) {
    const std::string_view file = word.substr(word.find_last_of("/\\") + 1);
    if (!int_after(file, ":") && !int_after(file, "(")) names += lowercase(file) + " ";
  }
  const LibraryKind* kind = nullptr;
  std::size_t longest = 0;
  for (const LibraryKind& one : library_kinds()) {
    for (const std::string_view name : {std::string_view(one.file_stem), std::string_view(one.name)}) {
      if (name.size() <= longest || !contains(names, name)) continue;
      kind = &one;
      longest = name.size();
    }
  }
  return kind;
}

Fix find_development_files(const FailedBuild& failed) {
  const LibraryKind* kind = library_named_in(failed.log.error);
  if (kind == nullptr) return std::nullopt;
  const std::string name(kind->name);
  const auto has_it = [&](const Kit& kit, const Toolkit&, const CompilerFacts&) { return !kit.libraries.empty(); };
  if (auto fix = use_a_kit(failed, has_it, {.libraries = {{LibraryNeed{kind}}}}, " --with " + name)) return fix;
  const Library* library =
      first_where(failed.inventory.libraries, [&](const Library& one) { return one.kind == kind; });
  if (library != nullptr)
    return fmt::format("Pass its directories: `-I{} -L{}`.", library->include_dir, library->file.parent());
  const bool is_packaged = !kind->package.conda_name().empty();
  return "Install it" + with_package(failed.inventory, kind->package, failed.toolkit) +
         ", or switch it off in the project." +
         (is_packaged ? fmt::format(" Without root: `kitprobe setup --install --with {}`, then `kitprobe exec`.", name)
                      : "");
}

Fix avoid_gcc11_library(const FailedBuild& failed) {
  return use_a_kit(failed, [](const Kit&, const Toolkit& toolkit, const CompilerFacts& facts) {
    return toolkit.version() >= Version{11, 6} || facts.library_release < 11;
  });
}

Fix use_toolkit_with_nvtoolsext(const FailedBuild& failed) {
  const auto has_it = [&](const Toolkit& one) {
    return !glob(failed.host.files, one.library_dir, "*nvToolsExt*").empty();
  };
  return use_toolkit(failed, has_it)
      .value_or(
          "NVTX 3 is only headers: link `CUDA::nvtx3` in its place, and drop -lnvToolsExt. If PyTorch links it, "
          "use a newer one.");
}

Fix use_toolkit_of_torch(const FailedBuild& failed) {
  const int major = int_after(after(failed.log.error, "to compile").value_or(""), "(").value_or(0);
  return use_toolkit(failed, [&](const Toolkit& one) { return one.version().major() == major; });
}

Fix show_clang_the_toolkit(const FailedBuild& failed) {
  if (failed.toolkit == nullptr) return std::nullopt;
  return fmt::format("Pass `--cuda-path={0}`, or `-DCUDAToolkit_ROOT={0}` to CMake.",
                     shell_quote(failed.toolkit->root.text()));
}

Fix show_libdevice(const FailedBuild& failed) {
  const Toolkit* toolkit = first_where(failed.inventory.toolkits, [&](const Toolkit& one) {
    return is_directory(failed.host.files, one.root / "nvvm/libdevice");
  });
  if (toolkit == nullptr) return std::nullopt;
  return fmt::format("{} has it: `export CUDA_HOME={} XLA_FLAGS=--xla_gpu_cuda_data_dir={}`.", toolkit->label(),
                     shell_quote(toolkit->root.text()), shell_quote(toolkit->root.text()));
}

Fix install_python_headers(const FailedBuild& failed) {
  const Version& python = failed.log.facts.python;
  if (python.size() < 2 || failed.host.is_windows()) return std::nullopt;
  return fmt::format("Install python{0}-dev, or python{0}-devel.", python);
}

// The Python whose packages the log names, or else the one on PATH.
Path python_of(const FailedBuild& failed) {
  const Path& prefix = failed.log.facts.python_prefix;
  if (!prefix.empty() && exists(failed.host.files, prefix / "bin/python3")) return prefix / "bin/python3";
  for (const char* name : {"python", "python3"}) {
    if (const auto found = failed.host.find_on_path(name)) return *found;
  }
  return {};
}

std::string with_real_python(const FailedBuild& failed, std::string text) {
  const Path python = contains(text, "python") ? python_of(failed) : Path();
  if (python.empty()) return text;
  text = replace_all(text, "`python -m ", "`" + shell_quote(python.text()) + " -m ");
  return replace_all(text, "--match-python python`", "--match-python " + shell_quote(python.text()) + "`");
}

struct FixRule {
  std::vector<Code> codes;
  Fix (*fix)(const FailedBuild&);
  std::string_view overriding_option;  // beats any preset if the build passes it, so the fix says to drop it
};

std::vector<FixRule> fix_rules() {
  using enum Code;
  using F = const FailedBuild&;
  return {
      {{host_compiler_too_new, glibc_math_clash, host_library_unsupported}, use_a_preset, "-ccbin"},
      {{gcc11_parameter_packs}, avoid_gcc11_library, "-ccbin"},
      {{float_types_unknown, intrinsics_unknown_to_nvcc}, [](F f) { return use_library_release(f, 9, 12); }, "-ccbin"},
      {{findcuda_other_toolkit}, use_a_preset, "CUDA_TOOLKIT_ROOT_DIR"},
      {{msvc_too_new, msvc_stl_needs_newer_cuda, msvc_traditional_preprocessor, mingw_host_compiler}, use_a_preset},
      {{vcvars_missing, vs_integration_missing, cuda_path_variable_missing}, use_a_preset},
      {{nvcc_not_on_path, stdcxxfs_missing, toolkits_mixed}, use_a_preset},
      {{host_compiler_mixed},
       [](F f) {
         return Fix(trim(general_finding(host_compiler_mixed, "").fix + " " + use_a_preset(f).value_or("")));
       }},
      {{stale_cmake_cache},
       [](F) {
         return Fix("Configure again with `--fresh`; before CMake 3.24, delete CMakeCache.txt in the build directory.");
       }},
      {{architectures_empty, native_without_gpu}, name_the_architectures},
      {{no_kernel_image}, build_for_the_gpus},
      {{arch_lacks_feature}, use_architecture_with_feature},
      {{arch_too_new, arch_removed}, use_toolkit_with_architecture},
      {{standard_too_old}, raise_the_standard},
      {{standard_too_new}, use_toolkit_with_standard},
      {{host_flags_reach_nvcc}, forward_host_flag},
      {{cxx11_abi_mismatch}, use_the_new_abi},
      {{host_compiler_too_old}, use_a_newer_compiler},
      {{sysroot_mismatch}, use_the_systems_glibc},
      {{cuda_api_removed, toolkit_too_old}, use_toolkit_with_name},
      {{clang_finds_no_toolkit}, show_clang_the_toolkit},
      {{libdevice_missing}, show_libdevice},
      {{python_headers_missing}, install_python_headers},
      {{nvtoolsext_removed}, use_toolkit_with_nvtoolsext},
      {{torch_cuda_mismatch}, use_toolkit_of_torch},
      {{cmake_too_old}, use_newest_cmake},
      {{toolkit_layout_unexpected}, pass_the_dirs},
      {{cccl_headers_moved}, pass_cccl},
      {{driver_link_library_missing}, link_the_stub},
      {{runtime_library_not_found}, find_the_library},
      {{libstdcxx_runtime_too_old}, find_libstdcxx},
      {{library_missing, tensorrt_missing}, find_development_files},
  };
}

}  // namespace

Finding with_local_fix(const FailedBuild& failed, Finding finding) {
  const std::vector<FixRule> rules = fix_rules();
  const FixRule* rule = first_where(rules, [&](const FixRule& one) { return has(one.codes, finding.code); });
  const Fix fix = rule == nullptr ? std::nullopt : rule->fix(failed);
  const bool is_too_new = finding.code == Code::arch_too_new;
  if (!fix && (is_too_new || finding.code == Code::arch_removed))
    finding.fix = use_nearest_architecture(failed, is_too_new).value_or(finding.fix);
  if (fix && is_too_new && failed.toolkit != nullptr && !knows_the_architecture(failed, *failed.toolkit)) {
    const LogFacts& facts = failed.log.facts;
    const bool is_shown = !facts.cuda.empty() || !facts.toolkit_file.empty();
    finding.code = Code::toolkit_shadowed;
    finding.message =
        fmt::format("{} {}, which does not know that architecture, though a toolkit that does is installed.",
                    is_shown ? "The build took" : "A build here takes", failed.toolkit->label());
  }
  finding.fix = with_real_python(failed, fix.value_or(finding.fix));
  if (fix && !rule->overriding_option.empty())
    finding.fix += fmt::format(" Drop any {} of the build's own.", rule->overriding_option);
  return finding;
}

}  // namespace kitprobe
