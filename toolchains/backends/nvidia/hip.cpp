// The back end hip on NVIDIA's GPUs: nvcc compiles, and HIP's headers map its API onto CUDA's.

#include "toolchains/backends/hip_language.h"
#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"
#include "toolchains/host/tool_query.h"
#include "toolchains/model/advice.h"

namespace kitprobe::nvidia {
namespace {

constexpr std::string_view profiler_header = "cuda_profiler_api.h";

// Of several installs of HIP, the one that a variable or an earlier setup names is taken, or else the newest.
void adapt_toolkits_to_hip(const Inventory& inventory, std::vector<Toolkit>& toolkits) {
  const std::vector<Toolkit> all = filtered(inventory.vendor_toolkits, &Toolkit::can_be_layer);
  if (all.empty()) return toolkits.clear();
  const auto layer = std::make_shared<const Toolkit>(std::ranges::max(all, {}, [](const Toolkit& one) {
    return std::pair(-std::min(one.provenance.priority, priority::on_path), one.header_version);
  }));
  for (Toolkit& toolkit : toolkits) toolkit.layer = layer;
}

Finding why_no_hip_toolkit(const Inventory& inventory, const Vendor& nvidia) {
  if (std::ranges::any_of(inventory.vendor_toolkits, &Toolkit::can_be_layer))
    return backend().why_no_toolkit(inventory, nvidia);
  return {Code::rocm_missing,
          "HIP's headers for NVIDIA GPUs were not found.",
          "looked for include/hip/nvidia_detail in each ROCm",
          "Install them (`hip-dev` and `hip-runtime-nvidia`, from AMD's repository)",
          Severity::error,
          Exit::unmet};
}

Strings hip_sample_flags(const Kit& kit, const Toolkit& toolkit) {
  Strings flags = backend().sample_flags(kit, toolkit);
  append(flags, {"-x", "cu"});
  if (!toolkit.layer->is_in_system_dirs()) append(flags, {"-isystem", toolkit.layer->include_dir.text()});
  return flags;
}

// HIP's headers wrap every function of CUDA, so they break when one is removed. Only compiling them shows it.
std::optional<Finding> check_headers(const Host& host, const Kit& kit, const Toolkit& toolkit) {
  const Toolkit& hip = *toolkit.layer;
  Strings arguments = hip_sample_flags(kit, toolkit);
  append(arguments, {"-include", "hip/hip_runtime.h", "-w", "-ptx", "/dev/null", "-o", "/proc/self/fd/1"});
  const Outcome outcome = query_tool(
      host, {.program = toolkit.real_compiler,
             .arguments = arguments,
             .variables = {"CPATH", "CPLUS_INCLUDE_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"},
             .dependencies =
                 [&](const Outcome&) { return Paths{toolkit.include_dir, hip.include_dir / "hip/nvidia_detail"}; },
             .caches_failure = true});
  const auto lines = lines_of(outcome.err);
  const auto* error = first_where(lines, [](std::string_view line) { return contains(line, "error"); });
  if (error == nullptr || !contains(*error, "/hip/")) return std::nullopt;
  return Finding{Code::hip_cuda_mismatch,
                 fmt::format("The headers of HIP {} do not compile with {}.", hip.release(), toolkit.label()),
                 excerpt(*error), "Use a newer HIP, or an older CUDA toolkit."};
}

Findings check_hip_kit(const Host& host, const Inventory& inventory, const Kit& kit, const Toolkit& toolkit) {
  Findings found = check_kit(host, inventory, kit, toolkit);
  // Without it, a build would quietly take another toolkit's from the system's directories.
  if (!toolkit.is_split() && !exists(host.files, toolkit.include_dir / profiler_header)) {
    const Package profiler{
        {"cuda-profiler-api-#", "cuda-profiler-api-#", "cuda-profiler-api-#", "cuda", "cuda-profiler-api"}, "NVIDIA"};
    found.push_back({Code::library_missing,
                     fmt::format("HIP's headers need {}, which {} lacks.", profiler_header, toolkit.label()),
                     toolkit.include_dir.text(),
                     fmt::format("Install it{} into that toolkit.", with_package(inventory, profiler, &toolkit))});
  }
  if (kit.misses_a_pin || first_error(found) != nullptr) return found;
  // The answer does not depend on the host compiler, so all kits of a toolkit ask with the same one.
  Kit usual = kit;
  for (const Compiler& compiler : filtered(inventory.compilers, &Compiler::usable)) {
    usual.compiler = compiler;
    if (first_error(check_kit(host, inventory, usual, toolkit)) == nullptr) break;
  }
  if (const auto clash = check_headers(host, usual, toolkit)) found.push_back(*clash);
  return found;
}

std::vector<CmakeFeature> hip_features(const Kit& kit) {
  std::vector<CmakeFeature> features = cmake_features(kit);
  features.push_back({{3, 28}, "HIP on NVIDIA GPUs"});
  return features;
}

ToolkitSettings settings_of_hip(const Kit& kit, const Toolkit& toolkit) {
  ToolkitSettings all = settings(kit, toolkit);
  const ToolkitSettings hip = hip_settings(toolkit.layer ? *toolkit.layer : Toolkit(), "nvidia", toolkit.compiler);
  all.tools = hip.tools;
  append(all.tools, {{"CMAKE_HIP_HOST_COMPILER", kit.compiler.cxx.text()}, {"CUDAToolkit_ROOT", toolkit.root.text()}});
  append(all.find_modules, hip.find_modules);
  append(all.environment, hip.environment);
  all.environment.push_back({"HIPHOSTCXX", kit.compiler.cxx.text()});
  return all;
}

}  // namespace

const Backend& hip_backend() {
  static const Backend hip = [] {
    Backend one = as_hip(backend(), "nvidia");
    one.kit_names = "hip*";
    one.cross_toolkits = nullptr;
    one.adapt_toolkits = adapt_toolkits_to_hip;
    one.why_no_toolkit = why_no_hip_toolkit;
    one.check_kit = check_hip_kit;
    one.cmake_features = hip_features;
    one.host_compiler_variables = {};
    one.settings = settings_of_hip;
    one.sample_flags = hip_sample_flags;
    one.install = nullptr;
    return one;
  }();
  return hip;
}

}  // namespace kitprobe::nvidia
