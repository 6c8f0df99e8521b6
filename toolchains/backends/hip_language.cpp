#include "toolchains/backends/hip_language.h"

#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

constexpr std::string_view prelude = R"cmake(
set(CMAKE_CUDA_COMPILER NOTFOUND)
set(CMAKE_HIP_COMPILER "${kitprobe_unknown}/bin/compiler")
set(CMAKE_HIP_COMPILER_VERSION ${kitprobe_unknown})
set(CMAKE_HIP_COMPILER_LOADED 1)
set(CMAKE_HIP_COMPILER_ROCM_ROOT "${kitprobe_unknown}/rocm")

macro(kitprobe_find_hip)
  foreach(kitprobe_package hip HIP)
    set(${kitprobe_package}_FOUND TRUE)
    set(${kitprobe_package}_VERSION ${kitprobe_unknown})
  endforeach()
  set(HIP_PLATFORM ${CMAKE_HIP_PLATFORM})
  if(HIP_PLATFORM STREQUAL "amd")  # as hip::device does
    foreach(kitprobe_target ${GPU_TARGETS})
      add_compile_options(--offload-arch=${kitprobe_target})
    endforeach()
  endif()
endmacro()
)cmake";

}  // namespace

Backend as_hip(Backend backend, const std::string& platform) {
  backend.name = "hip";
  backend.id = "hip-" + platform;
  backend.language = "HIP";
  backend.legacy_toolkit_variables = {};
  backend.legacy_flags_variable = "HIP_HIPCC_FLAGS";
  backend.sample_source =
      "#include <hip/hip_runtime.h>\n__global__ void kernel(float* x) { *x = sinf(*x); }\nint main() {}\n";
  CmakeModel& model = backend.cmake_model;
  model.prelude = fmt::format("set(CMAKE_HIP_PLATFORM {})\nset(CMAKE_HIP_COMPILER_ID {}){}", platform,
                              backend.cmake_compiler_id, prelude);
  model.source_suffix = ".hip";
  model.words = {"HIP", "ROCM", "GPU", "AMD", "AMDGPU"};
  return backend;
}

ToolkitSettings hip_settings(const Toolkit& hip, const std::string& platform, const Path& compiler) {
  const std::string& root = hip.root.text();
  ToolkitSettings all{
      .tools = {{"CMAKE_HIP_COMPILER", compiler.text()}, {"CMAKE_HIP_PLATFORM", platform}},
      .find_modules = {{"CMAKE_HIP_COMPILER_ROCM_ROOT", root}, {"ROCM_PATH", root}, {"HIP_PLATFORM", platform}},
      .environment = {
          {"HIPCXX", compiler.text()}, {"HIP_PLATFORM", platform}, {"HIP_PATH", root}, {"ROCM_PATH", root}}};
  if (!hip.is_in_system_dirs()) {
    append(all.environment, {{"CMAKE_PREFIX_PATH", root, Setting::Mode::prepend_path},
                             {"PATH", (hip.root / "bin").text(), Setting::Mode::prepend_path}});
  }
  return all;
}

}  // namespace kitprobe
