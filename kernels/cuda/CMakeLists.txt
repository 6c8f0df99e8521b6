add_library(device-linked STATIC device_link_caller.cu device_link_callee.cu)
set_target_properties(device-linked PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
target_include_directories(device-linked PRIVATE ..)
target_compile_features(device-linked PRIVATE cuda_std_17)

add_library(from-cxx OBJECT from_cxx.cpp)
target_link_libraries(from-cxx PRIVATE CUDA::toolkit)
target_compile_definitions(from-cxx PRIVATE
  TOOLKIT_MAJOR=${CUDAToolkit_VERSION_MAJOR} TOOLKIT_MINOR=${CUDAToolkit_VERSION_MINOR})

include(../cmake/batch.cmake)
math(EXPR batch_count "(${SUITE_JOBS} + 1) / 2") # the other half of the cores builds the other sources
suite_batch(kernels ${batch_count} fp16.cu launch.cu memcpy.cu elementwise.cu reduce.cu matmul.cu)

suite_program(cuda-checks checks.cu ${kernels})
target_link_libraries(cuda-checks PRIVATE device-linked)
target_compile_features(cuda-checks PRIVATE cuda_std_17)

# Linked as a target made only of .cu files is, which takes its standard libraries from another variable.
set_target_properties(cuda-checks PROPERTIES LINKER_LANGUAGE CUDA CUDA_RESOLVE_DEVICE_SYMBOLS OFF)

# nvcc prints each program that it runs for this source, which is the evidence of the identity check.
set_source_files_properties(checks.cu PROPERTIES COMPILE_OPTIONS --verbose)
