# The reference suite. kitprobe builds it through the preset under proof, so it is written as an ordinary project
# and takes every tool and flag from that preset. harness/main.cpp describes the programs and what they print.
cmake_minimum_required(VERSION 3.21)
project(kitprobe_suite C CXX)

include(options.cmake OPTIONAL) # kitprobe's choices come in a file, which leaves the preset as the user has it
set(SUITE_LANGUAGE CUDA CACHE STRING "The language of the GPU checks: CUDA, HIP, or empty for none")
option(SUITE_FULL "Build the checks of the full level too" OFF)
set(SUITE_JOBS 2 CACHE STRING "How many compilers will run at once")
set(SUITE_LIBRARIES "" CACHE STRING "Libraries to link and load, such as cublas;cudnn")

# A preset leaves the standard to the project unless one was asked for, so the suite takes the kit's itself.
foreach(language CXX CUDA HIP)
  if(SUITE_DEFAULT_STANDARD AND NOT DEFINED CMAKE_${language}_STANDARD)
    set(CMAKE_${language}_STANDARD ${SUITE_DEFAULT_STANDARD})
  endif()
endforeach()

include(cmake/confine.cmake)

# The flag that makes the linker name every library that it really took.
set(suite_trace_flag "")
if(NOT MSVC)
  set(suite_trace_flag LINKER:-t)
elseif(CMAKE_LINKER MATCHES "/link[.]exe$" AND NOT CMAKE_LINKER_TYPE) # lld-link would take the flag for a file
  set(suite_trace_flag /VERBOSE:LIB)
endif()
# zig's clang has no such flag. Only a GPU toolkit's libraries must be known, so a kit with none can do without.
if(NOT MSVC AND NOT SUITE_LANGUAGE AND CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  include(CheckLinkerFlag)
  check_linker_flag(C ${suite_trace_flag} suite_can_trace)
  if(NOT suite_can_trace)
    set(suite_trace_flag "")
  endif()
endif()

function(suite_trace_link name)
  if(suite_trace_flag)
    target_link_options(${name} PRIVATE "$<HOST_LINK:${suite_trace_flag}>")
  endif()
endfunction()

# Builds a program of checks. kitprobe runs every one of them.
function(suite_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE harness)
  suite_trace_link(${name})
  set_property(GLOBAL APPEND PROPERTY suite_programs ${name})
endfunction()

if(SUITE_LANGUAGE)
  include(cmake/language.cmake)
  include(cmake/batch.cmake)
  add_subdirectory(cuda)
  if(SUITE_FULL)
    math(EXPR suite_batches "1 + ${SUITE_JOBS} / 10") # for a program with many sources
    add_subdirectory(operators)
    add_subdirectory(layers)
    add_subdirectory(features)
    add_subdirectory(speed)
    add_subdirectory(hardware)
  endif()
endif()
# Sources are compiled in the order of their directories. These short ones come last, to fill the idle cores.
add_subdirectory(host)
add_subdirectory(harness)
add_subdirectory(libraries)
if(SUITE_LANGUAGE STREQUAL "HIP")
  suite_claim_device_sources()
endif()

include(cmake/evidence.cmake)
