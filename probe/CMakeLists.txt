file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/[^/]*$")
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "_posix[.]cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "_windows[.]cpp$")
endif()
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)

file(GLOB_RECURSE suite CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/*")
add_custom_command(
  OUTPUT suite_files.cpp
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/kernels" -DOUTPUT=suite_files.cpp -P
          "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS ${suite} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  VERBATIM)

add_library(probe STATIC ${sources} suite_files.cpp)
target_link_libraries(probe PUBLIC presets PRIVATE Boost::headers ${CMAKE_DL_LIBS})
if(WIN32)
  target_link_libraries(probe PRIVATE ws2_32 mswsock)
endif()
target_compile_definitions(probe PUBLIC KITPROBE_VERSION="${PROJECT_VERSION}")
# Boost.Process is headers only until 1.85, and a compiled library after.
if(NOT WIN32 AND Boost_VERSION VERSION_GREATER_EQUAL 1.86)
  find_package(Boost REQUIRED CONFIG COMPONENTS process)
  target_link_libraries(probe PRIVATE Boost::process)
endif()

add_executable(kitprobe ${cli_sources})
target_link_libraries(kitprobe PRIVATE probe CLI11::CLI11)
if(MSVC)
  target_sources(kitprobe PRIVATE system/kitprobe.manifest)
endif()
