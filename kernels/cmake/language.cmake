# Enables SUITE_LANGUAGE, and says how the back ends differ:
#
#   suite_amd         the GPU is AMD's, and there is no CUDA toolkit
#   suite_clang       clang compiles the device's code, and not nvcc
#   suite_std_17      the compile feature for C++17 in device sources
#   suite_has_hopper  the kit builds for sm_90, and its tools know sm_90a

# CMake starts the GPU's driver to learn what `native` would mean. A list of numbers need not wait for that.
if(CMAKE_${SUITE_LANGUAGE}_ARCHITECTURES MATCHES "^[0-9]")
  set(ENV{CUDA_VISIBLE_DEVICES} -1)
endif()
enable_language(${SUITE_LANGUAGE})
string(TOLOWER ${SUITE_LANGUAGE}_std_17 suite_std_17)

set(suite_amd OFF)
if(SUITE_LANGUAGE STREQUAL "HIP")
  add_compile_definitions(SUITE_HIP)
  if(NOT CMAKE_HIP_PLATFORM STREQUAL "nvidia") # before 3.28, CMake has no such variable and knows only AMD
    set(suite_amd ON)
  endif()
endif()
if(suite_amd)
  add_compile_definitions(SUITE_AMD)
  find_package(hip CONFIG REQUIRED)
else()
  find_package(CUDAToolkit REQUIRED)
endif()

set(suite_clang OFF)
if(CMAKE_${SUITE_LANGUAGE}_COMPILER_ID STREQUAL "Clang")
  set(suite_clang ON)
  add_compile_definitions(SUITE_DEVICE_CLANG)
  # Unlike nvcc, clang applies -ffast-math to the host's half of a source too. That half judges the results, and would
  # take a NaN for a right one.
  add_compile_options("$<$<COMPILE_LANGUAGE:${SUITE_LANGUAGE}>:SHELL:-Xarch_host -fno-fast-math>")
endif()

# For a directory that times kernels. nvcc optimizes them in a debug build too, and without that they would time out.
function(suite_optimize_kernels)
  if(suite_clang)
    add_compile_options($<$<COMPILE_LANGUAGE:${SUITE_LANGUAGE}>:-O3>)
  endif()
endfunction()

# Builds a target for sm_90a alone.
function(suite_build_for_hopper name)
  set_target_properties(${name} PROPERTIES ${SUITE_LANGUAGE}_ARCHITECTURES OFF)
  if(suite_clang)
    target_compile_options(${name} PRIVATE --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_90a --no-cuda-include-ptx=all)
  else()
    target_compile_options(${name} PRIVATE -gencode=arch=compute_90a,code=sm_90a)
  endif()
endfunction()

set(suite_has_hopper OFF)
if(CMAKE_${SUITE_LANGUAGE}_ARCHITECTURES MATCHES "(^|;)90a?(-real)?(;|$)")
  if(NOT suite_clang AND CMAKE_${SUITE_LANGUAGE}_COMPILER_VERSION VERSION_GREATER_EQUAL 12.0)
    set(suite_has_hopper ON)
  elseif(suite_clang AND CUDAToolkit_VERSION_MAJOR GREATER_EQUAL 12
         AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 18)
    set(suite_has_hopper ON)
  endif()
endif()

# CMake takes .cu files for CUDA. This gives those of every target so far to SUITE_LANGUAGE.
function(suite_claim_device_sources)
  get_directory_property(directories SUBDIRECTORIES)
  foreach(directory IN LISTS directories)
    get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_target_property(sources ${target} SOURCES)
      list(FILTER sources INCLUDE REGEX "[.]cu$")
      foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${directory}")
        set_source_files_properties("${source}" DIRECTORY "${directory}" PROPERTIES LANGUAGE ${SUITE_LANGUAGE})
      endforeach()
    endforeach()
  endforeach()
endfunction()
