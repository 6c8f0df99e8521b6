# The build is most of a proof's time, so the sources are grouped to suit the cores. The slowest come first.
include(../cmake/batch.cmake)
if(SUITE_JOBS GREATER 3)
  math(EXPR batch_count "${SUITE_JOBS} / 2")
  set(filesystem filesystem.cu)
  set(callee device_link_callee.cu)
else()
  set(batch_count 1)
  set(filesystem "")
  suite_batch(callee 1 cu cuda/device_link_callee.cu cuda/filesystem.cu)
endif()
suite_batch(kernels ${batch_count} cu
  cuda/checks.cu instructions/float.cu instructions/memory.cu instructions/integer.cu instructions/cxx.cu cuda/fp16.cu
  instructions/warp.cu cuda/matmul.cu cuda/launch.cu cuda/elementwise.cu cuda/reduce.cu cuda/memcpy.cu
  instructions/every_sm.cu)

# nvcc prints each program that it runs for checks.cu, which is the evidence of the identity check.
list(GET kernels 0 with_checks)
set_source_files_properties(${with_checks} PROPERTIES COMPILE_OPTIONS --verbose)

# The CPU's side of the instruction checks is no part of what is proved, so it is built for the shortest wait.
file(GLOB_RECURSE reference_sources RELATIVE ${PROJECT_SOURCE_DIR} ../instructions/*.cpp)
suite_batch(reference 1 cpp ${reference_sources})
if(NOT MSVC)
  set_source_files_properties(${reference} PROPERTIES COMPILE_OPTIONS "-O1;-g0;-fno-fast-math")
endif()

suite_program(cuda-checks ${filesystem} ${kernels} ${reference})
target_link_libraries(cuda-checks PRIVATE device-linked)
target_compile_definitions(cuda-checks PRIVATE SUITE_TOOLKIT_MAJOR=${CUDAToolkit_VERSION_MAJOR})
target_compile_features(cuda-checks PRIVATE cuda_std_17)

# Linked as a target made only of .cu files is, which takes its standard libraries from another variable.
set_target_properties(cuda-checks PROPERTIES LINKER_LANGUAGE CUDA CUDA_RESOLVE_DEVICE_SYMBOLS OFF)

add_library(device-linked STATIC ${callee} device_link_caller.cu)
set_target_properties(device-linked PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
target_include_directories(device-linked PRIVATE ..)
target_compile_features(device-linked PRIVATE cuda_std_17)

add_library(from-cxx OBJECT from_cxx.cpp)
target_link_libraries(from-cxx PRIVATE CUDA::toolkit)
target_compile_definitions(from-cxx PRIVATE
  TOOLKIT_MAJOR=${CUDAToolkit_VERSION_MAJOR} TOOLKIT_MINOR=${CUDAToolkit_VERSION_MINOR})
