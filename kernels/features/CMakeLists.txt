# The program must find its own shared library, whatever a preset does with run-time paths.
set(CMAKE_SKIP_RPATH OFF)
set(CMAKE_SKIP_BUILD_RPATH OFF)
set(CMAKE_BUILD_WITH_INSTALL_RPATH OFF)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

suite_program(feature-checks checks.cu shared_library.cu thrust.cu cub.cu streams.cu standard.cu peer_copy.cu)
target_compile_features(feature-checks PRIVATE cuda_std_17)

function(feature_library name type source)
  add_library(${name} ${type} ${source})
  target_include_directories(${name} PRIVATE ..)
  target_compile_features(${name} PRIVATE cuda_std_17)
  set_target_properties(${name} PROPERTIES CUDA_SEPARABLE_COMPILATION OFF INTERPROCEDURAL_OPTIMIZATION OFF)
  target_link_libraries(feature-checks PRIVATE ${name})
endfunction()

feature_library(feature-registry SHARED registry.cu)
set_target_properties(feature-registry PROPERTIES DEFINE_SYMBOL SUITE_BUILDS_REGISTRY CUDA_VISIBILITY_PRESET hidden)

# Builds a source with only one form, real or virtual, of the kit's architectures: the driver then has no choice.
function(one_form name source form)
  feature_library(${name} OBJECT ${source})
  set(numbers ${CMAKE_CUDA_ARCHITECTURES})
  list(FILTER numbers INCLUDE REGEX "^[0-9]+[af]?(-real|-virtual)?$")
  if(NOT numbers OR NOT "${numbers}" STREQUAL "${CMAKE_CUDA_ARCHITECTURES}"
     OR " ${CMAKE_CUDA_FLAGS}" MATCHES " --?(gencode|generate-code|arch|gpu-architecture)[ =]")
    return()
  endif()
  list(FILTER numbers INCLUDE REGEX "^[0-9]+[af]?(-${form})?$")
  list(TRANSFORM numbers REPLACE "-${form}$" "")
  list(JOIN numbers " " text)
  target_compile_definitions(${name} PRIVATE "SUITE_ARCHITECTURES=\"${text}\"")
  if(numbers)
    list(TRANSFORM numbers APPEND "-${form}")
    set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES "${numbers}")
  endif()
endfunction()

one_form(feature-machine-code machine_code.cu real)
one_form(feature-ptx-jit ptx_jit.cu virtual)

feature_library(feature-sm90a OBJECT sm90a.cu)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.0 AND CMAKE_CUDA_ARCHITECTURES MATCHES "(^|;)90a?(-real)?(;|$)")
  target_compile_options(feature-sm90a PRIVATE -gencode=arch=compute_90a,code=sm_90a)
  set_target_properties(feature-sm90a PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_definitions(feature-sm90a PRIVATE SUITE_HAS_HOPPER)
endif()
