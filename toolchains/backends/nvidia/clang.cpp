// The back end clang-cuda: clang compiles for the host and the GPU, and takes the rest from a CUDA toolkit.

#include "toolchains/backends/clang_driver.h"
#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"
#include "toolchains/host/tool_query.h"
#include "toolchains/model/advice.h"

namespace kitprobe::nvidia {
namespace {

// clang includes it into every source, and would take another toolkit's if this one lacked it.
constexpr std::string_view curand_header = "curand_mtgp32_kernel.h";

Path dir_of_ptxas(const Toolkit& toolkit) {
  return toolkit.helpers.contains("ptxas") ? toolkit.helpers.at("ptxas").parent() : toolkit.root / "bin";
}

// What CMake gives clang as --cuda-path.
Path clangs_cuda_path(const Toolkit& toolkit) {
  return toolkit.is_in_system_dirs() ? toolkit.root / "lib/cuda" : cuda_path(toolkit);
}

// clang searches /usr/local/include before its toolkit, and PATH for a ptxas that is not under --cuda-path.
Strings required_flags(const Toolkit& toolkit, const Compiler& clang) {
  Strings flags{"-B" + dir_of_ptxas(toolkit).text()};
  if (!toolkit.is_in_system_dirs()) {
    flags.push_back("-isystem" + toolkit.include_dir.text());
    if (toolkit.version().major() >= 13) flags.push_back("-isystem" + (toolkit.include_dir / "cccl").text());
  }
  // The offload driver that later versions default to embeds no PTX, and CMake cannot link its device code. CMake
  // gives these flags to the linker too, where they would be unused.
  if (clang.facts && clang.facts->version.major() >= 20)
    append(flags, {"--start-no-unused-arguments", "--no-offload-new-driver", "--cuda-include-ptx=all",
                   "--end-no-unused-arguments"});
  return flags;
}

Strings clang_sample_flags(const Kit& kit, const Toolkit& toolkit) {
  Strings flags = required_flags(toolkit, kit.compiler);
  append(flags, {"--cuda-path=" + clangs_cuda_path(toolkit).text(), "-L" + toolkit.library_dir.text(), "-lcudart"});
  if (!kit.architectures.empty()) flags.push_back("--cuda-gpu-arch=sm_" + kit.architectures.front().name());
  return flags;
}

void adapt_toolkits_to_clang(const Inventory&, std::vector<Toolkit>& toolkits) {
  for (Toolkit& toolkit : toolkits) {
    toolkit.limits = {};  // they are nvcc's
    std::erase_if(toolkit.helpers, [](const auto& one) { return one.first != "ptxas" && one.first != "fatbinary"; });
    if (toolkit.facts) toolkit.facts->standards.clear();
  }
}

// An architecture must be known to both clang and ptxas.
void adapt_kit(const Host& host, Kit& kit) {
  kit.device_compiler = kit.compiler;
  if (!kit.toolkit || !kit.toolkit->facts || !kit.compiler.usable()) return;
  const Outcome listed = query_tool(
      host, {.program = kit.compiler.cxx, .arguments = {"--target=nvptx64-nvidia-cuda", "--print-supported-cpus"}});
  const std::string text = listed.out + listed.err;
  const auto names = split(text, " \t\r\n");
  ToolkitFacts& facts = *kit.toolkit->facts;
  const Architectures both =
      filtered(facts.architectures, [&](const Architecture& one) { return has(names, "sm_" + one.name()); });
  if (both.empty() || both == facts.architectures) return;
  facts.architectures = both;
  facts.narrowed_by = kit.compiler.label();
}

// No file says which toolkits a clang can use, and it uses many that it warns of. So a small source is compiled.
std::optional<Finding> check_by_trial(const Host& host, const Compiler& clang, const Toolkit& toolkit) {
  Strings arguments = required_flags(toolkit, clang);
  // The oldest architecture, so that the answer holds for any `--arch`.
  if (toolkit.facts && !toolkit.facts->architectures.empty())
    arguments.push_back("--cuda-gpu-arch=sm_" + toolkit.facts->architectures.front().name());
  append(arguments, {"--cuda-path=" + clangs_cuda_path(toolkit).text(), "-ferror-limit=1", "-c", "-x", "cuda", "-",
                     "-o", "/dev/null"});
  // CUDA's macros break this header of some C++ libraries unless clang guards it. Naming the library renews the cache.
  const std::string source = fmt::format("#include <string>  // {}\n", clang.facts ? clang.facts->library_release : 0);
  const Outcome outcome =
      query_tool(host, {.program = clang.cxx,
                        .arguments = arguments,
                        .input = source,
                        .variables = {"CPATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS"},
                        .dependencies =
                            [&](const Outcome&) {
                              return Paths{toolkit.include_dir, toolkit.include_dir / "cuda.h", dir_of_ptxas(toolkit)};
                            },
                        .caches_failure = true});
  const auto lines = lines_of(outcome.err);
  const auto* error =
      first_where(lines, [](std::string_view line) { return contains(line, "error: ") || contains(line, " fatal "); });
  const auto* warning =
      first_where(lines, [](std::string_view line) { return contains(line, "-Wunknown-cuda-version"); });
  // Any other failure is left for the build to explain.
  if (warning == nullptr) return std::nullopt;
  const auto too_old = [&](std::string_view verb, std::string_view evidence) {
    return Finding{Code::clang_too_old_for_toolkit, fmt::format("{} {} {}.", clang.label(), verb, toolkit.label()),
                   excerpt(evidence), "Use a newer clang, or an older toolkit."};
  };
  if (error != nullptr) return too_old("cannot build with", *error);
  if (contains(*warning, "is newer than")) return too_old("does not know", *warning).as(Severity::warning);
  return std::nullopt;
}

std::optional<Finding> why_unfit(const Host& host, const Inventory& inventory, const Toolkit& toolkit) {
  if (host.is_windows() || toolkit.is_split()) {
    return Finding{Code::requirement_unmet,
                   host.is_windows() ? "CMake cannot use clang as its CUDA compiler on Windows."
                                     : "clang needs a toolkit in one directory, and this one is split over several.",
                   toolkit.root.text(), "Use `--backend nvcc`."};
  }
  if (exists(host.files, toolkit.include_dir / curand_header)) return std::nullopt;
  const LibraryKind* curand = first_where(vendor().libraries, [](const auto& one) { return one.name == "curand"; });
  return Finding{Code::library_missing, fmt::format("clang needs cuRAND's headers, which {} lacks.", toolkit.label()),
                 fmt::format("{} has no {}", toolkit.include_dir, curand_header),
                 fmt::format("Install them{} into that toolkit. Or `kitprobe install --cuda {} --with curand` gets a "
                             "toolkit that has them.",
                             with_package(inventory, curand->package, &toolkit), toolkit.release())};
}

Findings check_clang_kit(const Host& host, const Inventory& inventory, const Kit& kit, const Toolkit& toolkit) {
  if (const auto obstacle = why_unfit(host, inventory, toolkit)) return {*obstacle};
  Findings found = check_frameworks(host, inventory, kit, toolkit);
  if (const auto clash = kit.misses_a_pin ? std::nullopt : check_by_trial(host, kit.compiler, toolkit))
    found.push_back(*clash);
  for (const Architecture& one : filtered(kit.architectures, std::not_fn(&Architecture::machine_code))) {
    found.push_back({Code::requirement_unmet, "clang cannot build PTX without its machine code.", one.text(),
                     fmt::format("Write {} in `--arch`.", one.name())});
  }
  return found;
}

constexpr std::string_view identify_with = R"cmake(
# Older CMakes identify clang by building for sm_52, which CUDA 13 has dropped.
set(CMAKE_CUDA_COMPILER_ID_TEST_FLAGS_FIRST "--cuda-gpu-arch=sm_{}")
)cmake";

constexpr std::string_view device_linker_of_conda = R"cmake(
# CMake looks for the device linker under targets/, where conda has none. Only a file of rules can correct that.
if(NOT CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA)
  set(CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA "${CMAKE_BINARY_DIR}/CMakeFiles/device_linker.cmake")
  file(CONFIGURE OUTPUT "${CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA}" CONTENT [[
set(CMAKE_CUDA_DEVICE_LINKER "${CUDAToolkit_ROOT}/bin/nvlink")
set(CMAKE_CUDA_FATBINARY "${CUDAToolkit_ROOT}/bin/fatbinary")
set(CMAKE_CUDA_COMPILER_TOOLKIT_LIBRARY_ROOT "${CUDAToolkit_ROOT}")
]] @ONLY)
endif()
)cmake";

ToolkitSettings clang_settings(const Kit& kit, const Toolkit& toolkit) {
  ToolkitSettings all = common_settings(kit, toolkit);
  all.tools.insert(all.tools.begin(), {"CMAKE_CUDA_COMPILER", kit.device_program().text()});
  all.environment.insert(all.environment.begin(), {"CUDACXX", kit.device_program().text()});
  all.flags = {{"CMAKE_CUDA_FLAGS", flags_text(required_flags(toolkit, kit.compiler))}};
  all.reason_for_flags = "clang takes this toolkit's headers and programs before any other's, and embeds PTX.";
  if (!kit.architectures.empty()) all.cmake_code = fmt::format(identify_with, kit.architectures.front().name());
  if (toolkit.is_from_conda) all.cmake_code += device_linker_of_conda;
  return all;
}

}  // namespace

const Backend& clang_backend() {
  static const Backend clang = [] {
    Backend one = backend();
    one.cross_toolkits = nullptr;
    one.name = one.id = "clang-cuda";
    one.kit_names = "cuda*-clangcuda*";
    one.compiler_suffix = "cuda";
    one.compiler_name = "clang";
    one.cmake_compiler_id = "Clang";
    one.adapt_toolkits = adapt_toolkits_to_clang;
    one.compiler_family = Family::clang;
    one.adapt_kit = adapt_kit;
    one.check_kit = check_clang_kit;
    one.host_compiler_flags = one.host_compiler_variables = {};
    one.toolkit_flags = {"--cuda-path"};
    one.why_flags_are_refused = why_clang_refuses_flags;
    one.settings = clang_settings;
    one.clangd_settings = no_answer;
    one.read_trace = read_clang_trace;
    one.architectures_in = architectures_in_clang_flags;
    one.cmake_model.prelude +=
        "set(CMAKE_CUDA_COMPILER_ID Clang)\nset(CMAKE_CUDA_COMPILER_VERSION ${kitprobe_unknown})\n";
    one.sample_flags = clang_sample_flags;
    one.host_flag_prefix = "";
    one.called_files = files_called_by_clang;
    one.install = nullptr;
    return one;
  }();
  return clang;
}

}  // namespace kitprobe::nvidia
