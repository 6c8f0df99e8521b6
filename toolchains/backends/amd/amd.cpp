#include "toolchains/backends/amd/amd.h"

#include "toolchains/backends/clang_driver.h"
#include "toolchains/backends/hip_language.h"
#include "toolchains/backends/roots.h"
#include "toolchains/base/format.h"
#include "toolchains/model/advice.h"

namespace kitprobe::amd {
namespace {

// Older releases give a build's number alone.
Version release_in(int number) {
  return number < 10'000'000 ? Version() : Version{number / 10'000'000, number / 100'000 % 100};
}

Finding why_no_toolkit(const Inventory& inventory, const Vendor& amd) {
  return {Code::rocm_missing,
          "No ROCm was found.",
          "",
          "Install HIP's development packages" + with_package(inventory, amd.toolkit_package),
          Severity::error,
          Exit::unmet};
}

void adapt_kit(const Host&, Kit& kit) {
  if (kit.toolkit) kit.device_compiler = kit.toolkit->own_compiler;
}

// C++ sources may go to a GCC, if that has the C++ library that ROCm's clang takes for HIP sources.
std::optional<Finding> check_compiler(const Kit& kit, const Toolkit& toolkit) {
  const auto& facts = kit.compiler.facts;
  if (!facts || !kit.device_compiler || !kit.device_compiler->facts) return std::nullopt;
  const CompilerFacts& own = *kit.device_compiler->facts;
  const auto library = [](const CompilerFacts& one) {
    return fmt::format("{} {}", name_of(one.library), one.library_release);
  };
  const bool is_clang = facts->family == Family::clang;
  if (is_clang ? facts->compiler_proper == own.compiler_proper : library(*facts) == library(own)) return std::nullopt;
  return Finding{Code::host_compiler_mixed,
                 fmt::format("{} does not go with the clang of {}.", kit.compiler.label(), toolkit.label()),
                 is_clang ? "it is another clang"
                          : fmt::format("it has {}, and that clang takes {}", library(*facts), library(own)),
                 "Leave `--compiler` out, or name the GCC whose library that clang takes."};
}

Findings check_kit(const Host&, const Inventory&, const Kit& kit, const Toolkit& toolkit) {
  Findings found;
  if (const auto clash = check_compiler(kit, toolkit)) found.push_back(*clash);
  for (const Framework& framework : kit.frameworks) {
    if (framework.problem) continue;
    found.push_back(
        framework.cuda.empty()
            ? Finding{Code::requirement_not_checked,
                      fmt::format("Whether {} was built with {} was not checked.", framework.label(), toolkit.label()),
                      framework.root.text(), "Compare `torch.version.hip` with the kit."}
            : Finding{Code::torch_cuda_mismatch,
                      fmt::format("{} was built with CUDA {}, not ROCm.", framework.label(), framework.cuda),
                      framework.root.text(), "Install its wheel for ROCm."});
  }
  return found;
}

Path bitcode_of(const Toolkit& toolkit) {
  return toolkit.helpers.contains(math_library) ? toolkit.helpers.at(math_library).parent() : Path();
}

Strings required_flags(const Toolkit& toolkit) {
  return {"--rocm-path=" + toolkit.root.text(), "--rocm-device-lib-path=" + bitcode_of(toolkit).text()};
}

Strings sample_flags(const Kit& kit, const Toolkit& toolkit) {
  Strings flags = required_flags(toolkit);
  append(flags, {"-x", "hip", "-L" + toolkit.library_dir.text(), "-lamdhip64"});
  if (!kit.architectures.empty()) flags.push_back("--offload-arch=" + kit.architectures.front().name());
  return flags;
}

constexpr std::string_view end_of_flags_for_old_cmake = R"cmake(
# Early CMakes append a flag of their own with no space before it, so the last one must be able to bear that.
if(CMAKE_VERSION VERSION_LESS 3.25)
  string(APPEND CMAKE_HIP_FLAGS_INIT " -DKITPROBE_END_OF_FLAGS=")
endif()
)cmake";

constexpr std::string_view root_for_old_cmake = R"cmake(
# Before 3.27 CMake looks for hip-lang only in ROOT/lib, so it gets a root that leads there.
if(CMAKE_VERSION VERSION_LESS 3.27)
  set(CMAKE_HIP_COMPILER_ROCM_ROOT "${CMAKE_BINARY_DIR}/CMakeFiles/rocm")
  file(CONFIGURE OUTPUT "${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib/cmake/hip-lang/hip-lang-config.cmake" CONTENT [[
list(APPEND CMAKE_PREFIX_PATH "${hip_DIR}/..")
include("${hip_DIR}/../hip-lang/hip-lang-config.cmake")
]] @ONLY)
endif()
)cmake";

constexpr std::string_view policies_for_cmake_4 = R"cmake(
# This HIP's package asks for CMake 3.3, which CMake 4 refuses.
if(NOT DEFINED CMAKE_POLICY_VERSION_MINIMUM)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
endif()
)cmake";

ToolkitSettings settings(const Kit& kit, const Toolkit& toolkit) {
  const std::string list = text_of(kit.architectures, ";");
  ToolkitSettings all = hip_settings(toolkit, "amd", toolkit.compiler);
  // hip::device, with which a project compiles HIP as C++, reads these and not CMake's own list.
  append(all.find_modules,
         {{"hip_DIR", (toolkit.library_dir / "cmake/hip").text()}, {"GPU_TARGETS", list}, {"AMDGPU_TARGETS", list}});
  append(all.environment, {{"HIP_DEVICE_LIB_PATH", bitcode_of(toolkit).text()}, {"PYTORCH_ROCM_ARCH", list}});
  // Without it, hipcc builds for the GPUs that it sees, or else for gfx803.
  all.environment.push_back({"HCC_AMDGPU_TARGET", text_of(kit.architectures, ",")});
  all.flags = {{"CMAKE_HIP_FLAGS", flags_text(required_flags(toolkit))}};
  all.reason_for_flags = "clang would take another ROCm, or miss a distribution's device libraries.";
  all.cmake_code = end_of_flags_for_old_cmake;
  if (toolkit.library_dir != toolkit.root / "lib") all.cmake_code += root_for_old_cmake;
  if (toolkit.header_version < Version{6, 4}) all.cmake_code += policies_for_cmake_4;
  return all;
}

// AMD's architectures have one spelling, which each of the macros of a project's options gives.
CmakeModel cmake_model() {
  const auto plain = [](const Architecture& one) { return one.name(); };
  const auto as_kokkos = [](const Architecture& one) { return "AMD_" + uppercase(before(one.gfx, ":")); };
  return {.assumed_version = "6.99",
          .next_assumed_version = "7.99",
          .assumed_architectures = map_to(std::array{90008, 100300}, Architecture::of_gfx_number),
          .spellings = {{"arch", plain},
                        {"arch_dotted", plain},
                        {"arch_sm", plain},
                        {"arch_cmake", plain},
                        {"arch_name", as_kokkos}}};
}

}  // namespace

const Vendor& vendor() {
  static const Vendor amd{
      .name = "amd",
      .title = "AMD",
      .product = "ROCm",
      .toolkit_package = {{"hipcc", "rocm-hip-devel", "", "rocm-hip-runtime", ""}},
      .find_toolkits = find_toolkits,
      .is_named_by = is_root_or_compiler,
      .build_variable_prefixes = {"HIP", "ROCM", "HCC_", "DEVICE_LIB_PATH", "GPU_TARGETS", "AMDGPU_TARGETS"},
      .cmake_package = "hip",
      .runtime_header = "hip/hip_runtime",
      .runtime_library = "amdhip64",
      .api = "hip",
      .release_in = release_in,
      .has_architecture = [](const Architecture& one) { return one.is_gfx(); },
      .device_variables = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",
                           "HSA_OVERRIDE_GFX_VERSION"},
      .survey_gpus = survey_gpus,
      .read_sensors = read_sensors,
      .explain_error = explain_error};
  return amd;
}

const Backend& backend() {
  static const Backend hip =
      as_hip({.vendor = &vendor(),
              .kit_names = "rocm*",
              .compiler_name = "clang",
              .cmake_compiler_id = "Clang",
              .why_no_toolkit = why_no_toolkit,
              .adapt_kit = adapt_kit,
              .path_hazards = {{"$", PathHazard::toolkit, "CMake passes flags on to the build tool unescaped"}},
              .default_architectures = default_architectures,
              .architecture_set = architecture_set,
              .check_architectures = check_architectures,
              .check_kit = check_kit,
              .toolkit_flags = {"--rocm-path", "--hip-path"},
              .compiler_wrapper = "hipcc",
              .settings = settings,
              .read_trace = read_clang_trace,
              .architectures_in = architectures_in_clang_flags,
              .why_flags_are_refused = why_clang_refuses_flags,
              .cmake_model = cmake_model(),
              .sample_flags = sample_flags,
              .called_files = files_called_by_clang},
             "amd");
  return hip;
}

}  // namespace kitprobe::amd
