# A project that knows nothing of kitprobe, and forwards nothing to its sub-builds. Each program says what built it.
cmake_minimum_required(VERSION 3.21)
project(superbuild CXX)

find_package(CUDAToolkit REQUIRED) # with the language off, so CMake has no nvcc to go by
file(WRITE "${CMAKE_BINARY_DIR}/found.txt" "${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}")

include(ExternalProject)
foreach(part old new)
  ExternalProject_Add(${part} SOURCE_DIR "${CMAKE_SOURCE_DIR}/${part}" BINARY_DIR ${part} INSTALL_COMMAND "")
endforeach()
