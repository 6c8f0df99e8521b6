# Each file in targets/ is a libFuzzer program. It gets the program's libraries and the unit tests' machine in memory.
# The sanitizers come from CMAKE_CXX_FLAGS, since the libraries need them too.
add_library(fuzz-common OBJECT fuzz.cpp ../unit/fake_host.cpp)
target_link_libraries(fuzz-common PUBLIC probe Boost::headers)

file(GLOB targets CONFIGURE_DEPENDS targets/*.cpp)
foreach(file IN LISTS targets)
  cmake_path(GET file STEM name)
  add_executable(fuzz-${name} "${file}")
  target_link_libraries(fuzz-${name} PRIVATE fuzz-common)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endforeach()
