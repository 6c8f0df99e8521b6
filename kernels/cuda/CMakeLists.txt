# CMake links device code only for CUDA, and with clang it calls the toolkit's tools itself.
set(why_no_device_link "")
if(SUITE_LANGUAGE STREQUAL "HIP" AND NOT suite_amd)
  set(why_no_device_link "CMake cannot link device code for HIP on NVIDIA")
elseif(suite_clang AND NOT suite_amd)
  file(REAL_PATH "${CUDAToolkit_NVCC_EXECUTABLE}" nvcc)
  cmake_path(REPLACE_FILENAME nvcc nvlink OUTPUT_VARIABLE nvlink)
  if(CUDAToolkit_VERSION_MAJOR GREATER_EQUAL 13)
    set(why_no_device_link "with clang, CMake links device code through an option that fatbinary lost in CUDA 13")
  elseif(EXISTS "${nvlink}" AND NOT EXISTS "${CMAKE_CUDA_DEVICE_LINKER}")
    set(why_no_device_link "with clang, CMake looks for nvlink in a directory where this toolkit does not keep it")
  endif()
endif()

# The build is most of a proof's time, so the sources are grouped to suit the cores. The slowest come first.
if(SUITE_JOBS GREATER 3 AND NOT SUITE_FULL) # the full level has enough other sources to keep the cores busy
  math(EXPR batch_count "${SUITE_JOBS} / 2")
  set(filesystem filesystem.cu)
  set(callee device_link_callee.cu)
else()
  set(batch_count 1)
  set(filesystem "")
  suite_batch(callee 1 cu cuda/device_link_callee.cu cuda/filesystem.cu)
endif()
if(why_no_device_link)
  set(filesystem filesystem.cu)
endif()
set(sources
  cuda/checks.cu instructions/float.cu instructions/memory.cu instructions/integer.cu instructions/cxx.cu cuda/fp16.cu
  instructions/warp.cu cuda/matmul.cu cuda/launch.cu cuda/elementwise.cu cuda/reduce.cu cuda/memcpy.cu
  instructions/every_sm.cu)
if(suite_amd)
  list(FILTER sources EXCLUDE REGEX "^instructions/(float|memory|integer|warp)") # these are written in PTX
endif()
suite_batch(kernels ${batch_count} cu ${sources})

# The compiler prints each program that it runs for checks.cu, which is the evidence of the identity check.
list(GET kernels 0 with_checks)
set(verbose --verbose)
if(suite_clang)
  set(verbose -v)
endif()
set_source_files_properties(${with_checks} PROPERTIES COMPILE_OPTIONS ${verbose})

# The CPU's side of the instruction checks is no part of what is proved, so it is built for the shortest wait.
file(GLOB_RECURSE reference_sources RELATIVE ${PROJECT_SOURCE_DIR} ../instructions/*.cpp)
suite_batch(reference 1 cpp ${reference_sources})
if(NOT MSVC)
  set_source_files_properties(${reference} PROPERTIES COMPILE_OPTIONS "-O1;-g0;-fno-fast-math")
endif()

suite_program(cuda-checks ${filesystem} ${kernels} ${reference})
if(NOT suite_amd)
  set(toolkit_major ${CUDAToolkit_VERSION_MAJOR})
  if(suite_clang AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 17) # it writes the PTX of CUDA 11, whatever the toolkit
    set(toolkit_major 11)
  endif()
  target_compile_definitions(cuda-checks PRIVATE SUITE_TOOLKIT_MAJOR=${toolkit_major})
endif()
target_compile_features(cuda-checks PRIVATE ${suite_std_17})

# Linked as a target made only of .cu files is, which takes its standard libraries from another variable.
set_target_properties(cuda-checks PROPERTIES LINKER_LANGUAGE ${SUITE_LANGUAGE} CUDA_RESOLVE_DEVICE_SYMBOLS OFF)

if(why_no_device_link)
  configure_file(no_device_link.cpp.in no_device_link.cpp @ONLY)
  target_sources(cuda-checks PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/no_device_link.cpp")
else()
  if(suite_amd) # HIP has no property for this, so projects pass the flag themselves
    add_library(device-linked OBJECT ${callee} device_link_caller.cu)
    target_compile_options(device-linked PRIVATE -fgpu-rdc)
    target_link_options(device-linked INTERFACE -fgpu-rdc)
  else()
    add_library(device-linked STATIC ${callee} device_link_caller.cu)
    set_target_properties(device-linked PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
  endif()
  target_include_directories(device-linked PRIVATE ..)
  target_compile_features(device-linked PRIVATE ${suite_std_17})
  target_link_libraries(cuda-checks PRIVATE device-linked)
endif()

add_library(from-cxx OBJECT from_cxx.cpp)
if(suite_amd)
  target_link_libraries(from-cxx PRIVATE hip::host)
else()
  target_link_libraries(from-cxx PRIVATE CUDA::toolkit)
  target_compile_definitions(from-cxx PRIVATE
    TOOLKIT_MAJOR=${CUDAToolkit_VERSION_MAJOR} TOOLKIT_MINOR=${CUDAToolkit_VERSION_MINOR})
  if(SUITE_LANGUAGE STREQUAL "HIP") # on NVIDIA it is only headers, which need not come with a CMake package
    target_include_directories(from-cxx SYSTEM PRIVATE "${CMAKE_HIP_COMPILER_ROCM_ROOT}/include")
    target_compile_definitions(from-cxx PRIVATE __HIP_PLATFORM_NVIDIA__)
  endif()
endif()
