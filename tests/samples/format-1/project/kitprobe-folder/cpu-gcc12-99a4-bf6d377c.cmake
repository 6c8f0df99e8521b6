# Written by kitprobe. `kitprobe setup` writes it anew, so an edit here is lost.
include_guard()
set(KITPROBE_KIT "bf6d377c" CACHE INTERNAL "")

set(CMAKE_C_COMPILER "/opt/gone/bin/gcc" CACHE STRING "" FORCE)
set(CMAKE_CXX_COMPILER "/opt/gone/bin/g++" CACHE STRING "" FORCE)
set(CMAKE_CUDA_COMPILER "NOTFOUND" CACHE STRING "" FORCE)
set(CMAKE_CXX_STANDARD "20" CACHE STRING "")

# For what CMake runs while it configures.
set(ENV{CMAKE_TOOLCHAIN_FILE} "${CMAKE_CURRENT_LIST_FILE}")
set(ENV{CC} "/opt/gone/bin/gcc")
set(ENV{CXX} "/opt/gone/bin/g++")

# A plain `cmake --build DIR` has no preset's environment, and sub-builds would take other tools. This gives it to them.
string(REPLACE "'" "'\\''" kitprobe_stem "${CMAKE_CURRENT_LIST_DIR}/cpu-gcc12-99a4-bf6d377c")
string(REPLACE "$" "$$" kitprobe_stem "${kitprobe_stem}")
set_property(GLOBAL PROPERTY RULE_LAUNCH_CUSTOM
  "export CMAKE_TOOLCHAIN_FILE='${kitprobe_stem}.cmake' && . '${kitprobe_stem}.sh' &&")
