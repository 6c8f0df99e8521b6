# Each file in targets/ is a libFuzzer program. It gets the three layers and the unit tests' machine in memory.
cmake_minimum_required(VERSION 3.21)
project(kitprobe_fuzz CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
get_filename_component(root ../.. ABSOLUTE)

include("${root}/cmake/dependencies.cmake")
include_directories("${root}")
link_libraries(Boost::headers fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
add_compile_definitions(_GLIBCXX_ASSERTIONS KITPROBE_VERSION="fuzz")
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
                    -ffunction-sections -fdata-sections)
# Functions that no target calls are dropped, so a linked file does not pull in all that its others need.
add_link_options(-fsanitize=fuzzer,address,undefined LINKER:--gc-sections LINKER:-z,start-stop-gc)

file(GLOB_RECURSE layers CONFIGURE_DEPENDS "${root}/toolchains/*.cpp" "${root}/presets/*.cpp" "${root}/probe/*.cpp")
list(FILTER layers EXCLUDE REGEX "/probe/(cli|commands)/|_windows[.]cpp$")
add_library(common STATIC ${layers} "${root}/tests/unit/fake_host.cpp" fuzz.cpp)
include("${root}/cmake/embed.cmake")
embed_files(common table "${root}/probe/diagnose/tables" probe/diagnose/table_files.h)
embed_files(common script "${root}/probe/install/scripts" probe/install/script_files.h)
target_precompile_headers(common PRIVATE <algorithm> <chrono> <functional> <map> <mutex> <fmt/format.h>
                          <nlohmann/json.hpp>)

file(GLOB targets CONFIGURE_DEPENDS targets/*.cpp)
foreach(file IN LISTS targets)
  get_filename_component(name "${file}" NAME_WE)
  add_executable(${name} "${file}")
  target_link_libraries(${name} PRIVATE common)
  target_precompile_headers(${name} REUSE_FROM common)
endforeach()
