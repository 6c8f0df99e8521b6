# The program must find its own shared library, whatever a preset does with run-time paths.
set(CMAKE_SKIP_RPATH OFF)
set(CMAKE_SKIP_BUILD_RPATH OFF)
set(CMAKE_BUILD_WITH_INSTALL_RPATH OFF)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

suite_batch(sources 1 cu
  features/checks.cu features/shared_library.cu features/streams.cu features/standard.cu features/peer_copy.cu)
suite_program(feature-checks thrust.cu cub.cu ${sources})
target_compile_features(feature-checks PRIVATE ${suite_std_17})

function(feature_library name type source)
  add_library(${name} ${type} ${source})
  target_include_directories(${name} PRIVATE ..)
  target_compile_features(${name} PRIVATE ${suite_std_17})
  set_target_properties(${name} PROPERTIES CUDA_SEPARABLE_COMPILATION OFF INTERPROCEDURAL_OPTIMIZATION OFF)
  target_link_libraries(feature-checks PRIVATE ${name})
endfunction()

feature_library(feature-registry SHARED registry.cu)
set_target_properties(feature-registry PROPERTIES
  DEFINE_SYMBOL SUITE_BUILDS_REGISTRY ${SUITE_LANGUAGE}_VISIBILITY_PRESET hidden)

# Builds a source with only one form, real or virtual, of the kit's architectures: the driver then has no choice.
function(one_form name source form)
  feature_library(${name} OBJECT ${source})
  set(numbers ${CMAKE_${SUITE_LANGUAGE}_ARCHITECTURES})
  list(FILTER numbers INCLUDE REGEX "^[0-9]+[af]?(-real|-virtual)?$")
  if(NOT numbers OR NOT "${numbers}" STREQUAL "${CMAKE_${SUITE_LANGUAGE}_ARCHITECTURES}"
     OR " ${CMAKE_${SUITE_LANGUAGE}_FLAGS}" MATCHES " --?(gencode|generate-code|arch|gpu-architecture)[ =]")
    return()
  endif()
  list(FILTER numbers INCLUDE REGEX "^[0-9]+[af]?(-${form})?$")
  list(TRANSFORM numbers REPLACE "-${form}$" "")
  list(JOIN numbers " " text)
  target_compile_definitions(${name} PRIVATE "SUITE_ARCHITECTURES=\"${text}\"")
  if(numbers)
    list(TRANSFORM numbers APPEND "-${form}")
    set_target_properties(${name} PROPERTIES ${SUITE_LANGUAGE}_ARCHITECTURES "${numbers}")
  endif()
  if(suite_clang) # the preset's flags may ask for PTX too
    target_compile_options(${name} PRIVATE --no-cuda-include-ptx=all)
  endif()
endfunction()

one_form(feature-machine-code machine_code.cu real)
if(suite_clang) # it always builds machine code
  feature_library(feature-ptx-jit OBJECT ptx_jit.cu)
else()
  one_form(feature-ptx-jit ptx_jit.cu virtual)
endif()

feature_library(feature-sm90a OBJECT sm90a.cu)
if(suite_has_hopper)
  suite_build_for_hopper(feature-sm90a)
  target_compile_definitions(feature-sm90a PRIVATE SUITE_HAS_HOPPER)
endif()
