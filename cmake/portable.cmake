# Builds a program that needs only glibc 2.17, with the conda-forge compiler that packaging/toolchain.sh installs.
# It stays dynamic, to load the driver.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES KITPROBE_PORTABLE_TOOLCHAIN)
set(CMAKE_CXX_COMPILER "${KITPROBE_PORTABLE_TOOLCHAIN}/bin/x86_64-conda-linux-gnu-g++")
# The sysroot's headers are older than that call, which the program tries first and can do without.
set(CMAKE_CXX_FLAGS_INIT "-DSYS_close_range=436 -fstack-protector-strong")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc -Wl,--as-needed,--gc-sections,-z,relro,-z,now -s")
