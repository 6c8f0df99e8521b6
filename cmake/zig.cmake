# What the builds with zig share. cmake/zig.sh installs it in the directory KITPROBE_ZIG.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES KITPROBE_ZIG)
set(CMAKE_CXX_COMPILER "${KITPROBE_ZIG}/zig-c++")
set(CMAKE_AR "${KITPROBE_ZIG}/zig-ar" CACHE FILEPATH "")
set(CMAKE_RANLIB "${KITPROBE_ZIG}/zig-ranlib" CACHE FILEPATH "")
# Unlike clang, zig adds debug information unless told not to, and a sanitizer at low levels of optimization.
set(CMAKE_CXX_FLAGS_INIT "-g0 -fno-sanitize=undefined")
