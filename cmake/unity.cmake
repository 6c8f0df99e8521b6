# Most of a clean build goes to instantiating the same templates in every source file. Compiling several files of one
# directory as one unit (a unity build) avoids that, but can hide a missing #include, so it is optional.
set(KITPROBE_UNITY 0 CACHE STRING "How many source files of one directory to compile as one unit; 0 for no unity build")
if(NOT KITPROBE_UNITY)
  return()
endif()

# A unit never spans directories, so file-local names have to be unique only within theirs.
function(group_sources_by_directory target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    string(FIND "${source}" "${PROJECT_BINARY_DIR}/" in_build_dir)
    if(in_build_dir EQUAL 0 OR NOT source MATCHES "[.]cpp$")
      continue()
    endif()
    cmake_path(GET source PARENT_PATH directory)
    file(RELATIVE_PATH directory "${PROJECT_SOURCE_DIR}" "${directory}")
    string(MAKE_C_IDENTIFIER "${directory}" directory)
    math(EXPR unit "(0${files_in_${directory}}) / ${KITPROBE_UNITY}")
    math(EXPR files_in_${directory} "0${files_in_${directory}} + 1")
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${directory}_${unit})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes each included source file for a header, where a file-local type in a class would be a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

foreach(target toolchains presets probe kitprobe unit-tests)
  if(TARGET ${target})
    group_sources_by_directory(${target})
  endif()
endforeach()
