cmake_minimum_required(VERSION 3.21)
project(
  kitprobe
  VERSION 0.1.0
  DESCRIPTION "Finds CUDA C++ toolchains, writes CMake presets, and proves them on the GPU"
  LANGUAGES CXX)

option(KITPROBE_TESTS "Build the unit tests, which need Catch2" OFF)
option(KITPROBE_FUZZERS "Build the fuzzers, which need clang" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
# The build type Quick. It compiles as fast as -O0, and leaves MinGW's slow linker a tenth of the work.
set(CMAKE_CXX_FLAGS_QUICK -Og)

include(cmake/dependencies.cmake)
include(cmake/warnings.cmake)
include_directories("${PROJECT_SOURCE_DIR}")

# Includes point one way: probe -> presets -> toolchains.
add_subdirectory(toolchains)
add_subdirectory(presets)
add_subdirectory(probe)

if(KITPROBE_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
if(KITPROBE_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()

include(cmake/precompile.cmake)
include(cmake/unity.cmake)
include(cmake/install.cmake)
