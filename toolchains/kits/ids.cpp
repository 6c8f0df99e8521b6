#include "toolchains/model/kit.h"

#include <climits>

#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {

std::string plain_name(const Kit& kit) {
  const std::string toolkit = kit.toolkit ? fmt::format("cuda{}", kit.toolkit->version().first(2)) : "cpu";
  const auto& facts = kit.compiler.facts;
  if (!facts) return toolkit + "-unknown";
  return fmt::format("{}-{}{}", toolkit, name_of(facts->family), facts->version.first(facts->msvc ? 2 : 1));
}

// CMake's own path and version are left out: a preset does not decide which CMake runs it.
std::string id_of(const Kit& kit) {
  Strings parts{kit.compiler.cxx.text(),
                kit.compiler.label(),
                std::string(name_of(kit.generator)),
                kit.build_program.path.text(),
                text_of(kit.architectures, ";"),
                std::to_string(kit.standard)};
  if (const auto& facts = kit.compiler.facts) {
    parts.push_back(fmt::format("{} {}", name_of(facts->library), facts->library_release));
  }
  if (const MsvcFacts* msvc = kit.compiler.msvc()) append(parts, {msvc->cl.text(), msvc->sdk.text()});
  if (kit.toolkit) append(parts, {kit.toolkit->nvcc.text(), kit.toolkit->version().text()});
  for (const Library& library : kit.libraries) append(parts, {library.file.text(), library.version.text()});
  for (const Framework& one : kit.frameworks)
    append(parts, {one.python.text(), one.root.text(), one.version, one.onednn_headers.text()});
  return digest(parts, 8);
}

std::string fingerprint_of(const Files& files, const Environment& environment, const Kit& kit) {
  std::string state = join(build_variables(environment), std::string(1, '\0'));
  for (const Path& file : tool_files(kit))
    state.append(1, '\0').append(file.text()).append(1, '\0').append(stamp_of(files, file));
  return digest({id_of(kit), kit.compiler.facts ? kit.compiler.facts->signature : "", quick_digest(state)}, 16);
}

Paths tool_files(const Kit& kit) {
  Paths files{kit.compiler.cxx, kit.compiler.cc, kit.compiler.launcher, kit.cmake.path, kit.build_program.path};
  if (const auto& facts = kit.compiler.facts; facts && !facts->backend.empty()) {
    files.push_back(facts->backend);
    if (facts->family == Family::gcc) {
      for (const char* name : {"cc1", "collect2", "liblto_plugin.so"}) files.push_back(facts->backend.parent() / name);
    }
  }
  if (const auto& toolkit = kit.toolkit) {
    append(files, {toolkit->nvcc, toolkit->real_nvcc, toolkit->real_nvcc.parent() / "nvcc.profile"});
    append(files, {toolkit->include_folder, toolkit->library_folder, toolkit->root / "nvvm/libdevice/libdevice.10.bc"});
    for (const auto& [name, helper] : toolkit->helpers) files.push_back(helper);
  }
  for (const Library& library : kit.libraries) files.push_back(library.file);
  std::erase(files, Path());
  return files;
}

Strings build_variables(const Environment& environment) {
  // Wider than needed where that is cheap: one variable too many costs a build, and one too few a false green.
  static const Strings names{"PATH",
                             "CC",
                             "CXX",
                             "CPP",
                             "AS",
                             "AR",
                             "LD",
                             "RANLIB",
                             "INCLUDES",
                             "SYSTEM_INCLUDES",
                             "LIBRARIES",
                             "INCLUDE",
                             "EXTERNAL_INCLUDE",
                             "LIB",
                             "LIBPATH",
                             "CL",
                             "_CL_",
                             "LINK",
                             "_LINK_"};
  static const Strings prefixes{"CUDA",     "NVCC",   "CMAKE_", "LD_",  "GCC_",     "CCC_", "CLANG_", "CCACHE_",
                                "SCCACHE_", "VCPKG_", "CUDNN",  "NCCL", "TENSORRT", "DNNL", "NIX_",   "CICC"};
  static const Strings suffixes{"FLAGS", "CPATH", "_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "_ROOT"};
  static const Strings only_at_run_time{"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"};

  Strings assignments;
  for (const auto& [name, value] : environment.variables()) {
    const auto starts_it = [&name = name](const std::string& prefix) { return name.starts_with(prefix); };
    const auto ends_it = [&name = name](const std::string& suffix) { return name.ends_with(suffix); };
    const bool matters =
        has(names, name) || std::ranges::any_of(prefixes, starts_it) || std::ranges::any_of(suffixes, ends_it);
    if (matters && !has(only_at_run_time, name)) assignments.push_back(std::string(name).append("=").append(value));
  }
  return assignments;
}

bool has_caveat(const Kit& kit) {
  const auto is_caveat = [](const Finding& finding) {
    // Every kit of a machine lacks the same headers.
    return (finding.severity == Severity::warning && finding.code != Code::onednn_macro_mismatch) ||
           finding.code == Code::filesystem_missing;
  };
  // A library newer than the GCC that nvcc accepts is one that nvcc may not parse, even under a clang that it accepts.
  const auto& facts = kit.compiler.facts;
  const bool library_is_past_limit = kit.toolkit && facts && facts->library == StandardLibrary::libstdcxx &&
                                     facts->library_release > kit.toolkit->limits.newest_gcc.value_or(INT_MAX);
  return std::ranges::any_of(kit.findings, is_caveat) || library_is_past_limit;
}

}  // namespace kitprobe
