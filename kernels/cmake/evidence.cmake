# What CMake really settled on, as lines of NAME=value, for kitprobe to hold against the kit.
set(evidence "")
foreach(
  name
  CMAKE_C_COMPILER
  CMAKE_CXX_COMPILER
  CMAKE_CUDA_COMPILER
  CMAKE_CUDA_HOST_COMPILER
  CMAKE_CUDA_ARCHITECTURES
  CMAKE_CXX_STANDARD
  CMAKE_CUDA_STANDARD
  CMAKE_CXX_FLAGS
  CMAKE_CUDA_FLAGS
  CMAKE_CXX_STANDARD_LIBRARIES
  CMAKE_CUDA_STANDARD_LIBRARIES
  CMAKE_GENERATOR
  CMAKE_MAKE_PROGRAM
  CMAKE_LINKER
  CUDAToolkit_INCLUDE_DIRS
  CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES
  CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES
  CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES)
  foreach(value IN LISTS ${name})
    string(APPEND evidence "${name}=${value}\n")
  endforeach()
endforeach()
file(WRITE "${CMAKE_BINARY_DIR}/evidence.txt" "${evidence}")

get_property(programs GLOBAL PROPERTY suite_programs)
list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>\n")
list(JOIN programs "" programs)
file(GENERATE OUTPUT "${CMAKE_BINARY_DIR}/programs-$<CONFIG>.txt" CONTENT "${programs}")
