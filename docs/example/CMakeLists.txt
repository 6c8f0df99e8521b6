# An ordinary project for CUDA or HIP. It names no compiler, toolkit or architecture, and does not link stdc++fs: all
# of that comes from the preset.
cmake_minimum_required(VERSION 3.21)
project(histogram CXX)

include(CheckLanguage)
check_language(CUDA) # the preset of a CPU kit or a HIP kit has already answered NOTFOUND
if(CMAKE_CUDA_COMPILER)
  set(gpu_language CUDA)
elseif(CMAKE_HIP_COMPILER)
  set(gpu_language HIP)
endif()
if(gpu_language)
  enable_language(${gpu_language})
endif()

add_executable(histogram main.cpp)
target_compile_features(histogram PRIVATE cxx_std_17)
if(gpu_language)
  target_sources(histogram PRIVATE gpu.cu)
  set_source_files_properties(gpu.cu PROPERTIES LANGUAGE ${gpu_language} COMPILE_DEFINITIONS WITH_${gpu_language})
  string(TOLOWER ${gpu_language}_std_17 gpu_standard)
  target_compile_features(histogram PRIVATE ${gpu_standard})
else()
  target_sources(histogram PRIVATE no_gpu.cpp)
endif()

enable_testing()
add_test(NAME gpu-agrees-with-cpu COMMAND histogram --need-gpu "${PROJECT_SOURCE_DIR}")
set_tests_properties(gpu-agrees-with-cpu PROPERTIES SKIP_RETURN_CODE 77)
