# An ordinary CUDA project. It names no compiler, toolkit or architecture, and does not link stdc++fs: all of that
# comes from the preset.
cmake_minimum_required(VERSION 3.21)
project(histogram CXX)

include(CheckLanguage)
check_language(CUDA) # a CPU kit's preset has already answered NOTFOUND
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
endif()

add_executable(histogram main.cpp)
target_compile_features(histogram PRIVATE cxx_std_17)
if(CMAKE_CUDA_COMPILER)
  target_sources(histogram PRIVATE gpu.cu)
  target_compile_features(histogram PRIVATE cuda_std_17)
else()
  target_sources(histogram PRIVATE no_gpu.cpp)
endif()

enable_testing()
add_test(NAME gpu-agrees-with-cpu COMMAND histogram --need-gpu "${PROJECT_SOURCE_DIR}")
set_tests_properties(gpu-agrees-with-cpu PROPERTIES SKIP_RETURN_CODE 77)
