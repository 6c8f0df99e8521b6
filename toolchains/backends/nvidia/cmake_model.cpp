// What a reader of a project's files must know of CMake's modules for CUDA, and of how projects write architectures.

#include <map>

#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"

namespace kitprobe::nvidia {
namespace {

constexpr std::string_view prelude = R"cmake(
set(CMAKE_CUDA_COMPILER "${kitprobe_unknown}/bin/nvcc")
set(CMAKE_CUDA_COMPILER_ID NVIDIA)
set(CMAKE_CUDA_COMPILER_VERSION ${kitprobe_toolkit}.1)
set(CMAKE_CUDA_COMPILER_TOOLKIT_VERSION ${kitprobe_toolkit}.1)
set(CMAKE_CUDA_COMPILER_LOADED 1)
set(CMAKE_CUDA_ARCHITECTURES_NATIVE ${kitprobe_unknown})
set(CUDA_NVCC_EXECUTABLE "${CMAKE_CUDA_COMPILER}")

macro(kitprobe_found_toolkit package)
  set(${package}_FOUND TRUE)
  set(${package}_VERSION ${kitprobe_toolkit})
  set(${package}_VERSION_STRING ${kitprobe_toolkit})
  string(REGEX MATCH "(.*)[.](.*)" kitprobe_parts ${kitprobe_toolkit})
  set(${package}_VERSION_MAJOR ${CMAKE_MATCH_1})
  set(${package}_VERSION_MINOR ${CMAKE_MATCH_2})
  set(CUDAToolkit_LIBRARY_ROOT "${kitprobe_unknown}/cuda")
  set(CUDA_TOOLKIT_ROOT_DIR "${kitprobe_unknown}/cuda")
  foreach(kitprobe_library cublas cufft curand cusparse cusolver nvrtc cupti)
    set(CUDA_${kitprobe_library}_LIBRARY CUDA::${kitprobe_library})
  endforeach()
  set(CUDA_CUBLAS_LIBRARIES CUDA::cublas)
  set(CUDA_CUFFT_LIBRARIES CUDA::cufft)
  set(CUDA_CUDA_LIBRARY CUDA::cuda_driver)
endmacro()
macro(kitprobe_find_cudatoolkit)
  kitprobe_found_toolkit(CUDAToolkit)
endmacro()
macro(kitprobe_find_cuda)
  kitprobe_found_toolkit(CUDA)
endmacro()

# FindCUDA makes its own commands, which take no notice of CMAKE_CUDA_ARCHITECTURES.
function(cuda_add_library)
  set(CMAKE_CUDA_ARCHITECTURES OFF)
  set(CMAKE_CUDA_FLAGS ${CUDA_NVCC_FLAGS} ${CUDA_NVCC_FLAGS_RELEASE} ${ARGN})
  enable_language(CUDA)
  add_library(${ARGV})
endfunction()
foreach(kitprobe_command cuda_add_executable cuda_compile cuda_compile_ptx cuda_compile_fatbin cuda_wrap_srcs)
  function(${kitprobe_command})
    cuda_add_library(${ARGV})
  endfunction()
endforeach()
# It knows no capability of 10.0 or above.
function(cuda_select_nvcc_arch_flags result)
  string(REPLACE " " ";" capabilities "${ARGN}")
  string(REGEX REPLACE "([0-9])[.]([0-9])" "-gencode;arch=compute_\\1\\2,code=sm_\\1\\2" flags "${capabilities}")
  string(REGEX REPLACE "([0-9])[.]([0-9]);?" "sm_\\1\\2 " readable "${capabilities}")
  if(NOT flags MATCHES "^-gencode" OR capabilities MATCHES "[0-9][0-9][.]")
    set(flags -arch=native)
    set(readable ${kitprobe_unknown})
  endif()
  set(${result} ${flags} PARENT_SCOPE)
  set(${result}_readable "${readable}" PARENT_SCOPE)
endfunction()
)cmake";

// As in Kokkos_ARCH_HOPPER90.
std::string with_generation(const Architecture& one) {
  static const std::map<int, std::string_view> generations{{0, "KEPLER"}, {50, "MAXWELL"}, {60, "PASCAL"},
                                                           {70, "VOLTA"}, {75, "TURING"},  {80, "AMPERE"},
                                                           {89, "ADA"},   {90, "HOPPER"},  {100, "BLACKWELL"}};
  return fmt::format("{}{}", std::prev(generations.upper_bound(one.number))->second, one.number);
}

}  // namespace

CmakeModel cmake_model() {
  const auto real = [](int number) { return Architecture{.number = number, .ptx = false}; };
  return {.prelude = std::string(prelude),
          .assumed_version = "12.99",
          .next_assumed_version = "13.99",
          .assumed_architectures = {{80}, {89}},
          .lists_without_gpus = {{real(75), real(80), real(90), real(100), {120}},
                                 {{75}, {80}, {90}, {100}, {120}},
                                 {real(75), real(80), {90}},
                                 {{75}, {80}, {90}}},
          .source_suffix = ".cu",
          .words = {"CUDA", "GPU", "NVIDIA"},
          .spellings = {{"arch", [](const Architecture& one) { return one.name(); }},
                        {"arch_dotted", dotted},
                        {"arch_sm", [](const Architecture& one) { return "sm_" + one.name(); }},
                        {"arch_cmake", [](const Architecture& one) { return one.text(); }},
                        {"arch_name", with_generation}}};
}

}  // namespace kitprobe::nvidia
