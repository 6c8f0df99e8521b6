"""Faults of the host compiler and its standard library."""

from scenario import (
    KERNEL,
    MAKE,
    NINJA,
    Cure,
    Scenario,
    bin_of,
    cmake_project,
    cmake_with,
    cpp_project,
    cuda_project,
    defining,
    makefile,
)

FILESYSTEM = """\
#include <filesystem>
int main() { return std::filesystem::exists("weights.bin"); }
"""
FILESYSTEM_PROJECT = cpp_project("target_compile_features(app PRIVATE cxx_std_17)", source=FILESYSTEM)
FORMAT = """\
#include <format>
#include <iostream>
int main(int argc, char**) { std::cout << std::format("{} arguments\\n", argc); }
"""
WAIT = """\
#include <condition_variable>
extern "C" void wait(std::condition_variable& ready, std::unique_lock<std::mutex>& lock) { ready.wait(lock); }
"""
NOEXCEPT = """\
#include <string>
void log_line(const std::string&);
void close_all() noexcept { try { log_line("closing every open stream"); } catch (int) {} }
"""
LOGGING = "#include <string>\nvoid log_line(const std::string&) {}\n" + KERNEL
THREAD = """\
#include <pthread.h>
int start(pthread_t* thread, void* (*work)(void*)) { return pthread_create(thread, nullptr, work, nullptr); }
"""
STARTS = "#include <pthread.h>\nint start(pthread_t*, void* (*)(void*));\nint main(int n, char**) {\n"
STARTS += "  return n > 9 ? start(nullptr, nullptr) : 0;\n}\n"
HEAVY = """\
template <int Depth, int Id> struct Tile { static const int size =
    Tile<Depth - 1, 2 * Id>::size + Tile<Depth - 1, 2 * Id + 1>::size; };
template <int Id> struct Tile<0, Id> { static const int size = 1; };
#ifdef __CUDA_ARCH__
static_assert(Tile<13, 1>::size > 0, "");
#elif !defined(__CUDACC__)
static_assert(Tile<15, 1>::size > 0, "");
#endif
"""
LIMITED = "cmake -S . -B build -G Ninja && python3 @faults@/memory_limit.py 400 cmake --build build -j4"

# Debian 13's C library under this machine's GCC: the distribution's compiler, as far as nvcc can tell.
NEW_GLIBC = {"system/g++": '#!/bin/sh\nexec /usr/bin/g++ --sysroot=@project@/system/root "$@"\n'}
LAY_OUT_GLIBC = "mkdir system/root && ln -s @glibc-2.41@/usr{,/lib,/lib64} system/root"


def heavy_project(language, suffix):
    sources = {f"gemm_{tile}.{suffix}": HEAVY for tile in (32, 64, 128, 256)}
    return cmake_project(language, f"add_library(gemm {' '.join(sources)})") | sources


SCENARIOS = [
    Scenario(
        "host-compiler-too-new", "nvcc", {"main.cu": KERNEL},
        "nvcc {options} main.cu -o app",
        "unsupported GNU version! gcc versions later than 15",
        Cure(options="-ccbin /usr/bin/g++"),
        path=bin_of("gcc-16", "cuda-13.0"),
    ),
    Scenario(
        "host-compiler-too-new", "cmake", cuda_project(), NINJA,
        "unsupported GNU version! gcc versions later than 13",
        defining("CMAKE_CUDA_HOST_COMPILER=/usr/bin/g++"),
        path=bin_of("gcc-16", "cuda-12.4"),
    ),
    Scenario(
        "host-compiler-too-new", "clang-cmake4", cuda_project(), NINJA,
        "unsupported clang version!",
        Cure(env={"CUDAHOSTCXX": "/usr/bin/g++"}),  # the variable outranks CMAKE_CUDA_HOST_COMPILER
        path=bin_of("cmake-4.4", "cuda-13.0"),
        env={"CUDAHOSTCXX": "@clang-21:clang++@"},
    ),
    Scenario(
        "host-compiler-too-new", "overridden", {"main.cu": "#include <string>\n" + KERNEL},
        "nvcc -allow-unsupported-compiler -ccbin @gcc-15:g++@ -c main.cu",
        "error: user-defined literal operator not found",
        Cure(swap=("@gcc-15:g++@", "/usr/bin/g++")),
        path=bin_of("cuda-12.4"),
    ),
    Scenario(
        "glibc-math-clash", "nvcc", NEW_GLIBC | {"main.cu": KERNEL},
        "nvcc -ccbin system/g++ -c main.cu",
        'exception specification is incompatible with that of previous function "cospi"',
        Cure(path=bin_of("cuda-13.2")),
        path=bin_of("cuda-12.9"),
        before=LAY_OUT_GLIBC,
    ),
    Scenario(
        "glibc-math-clash", "cmake", NEW_GLIBC | cuda_project(), MAKE,
        'previous function "cospi"',
        Cure(env={"CUDAHOSTCXX": "@gcc-12:g++@"}),
        path=bin_of("cuda-12.4"),
        env={"CUDAHOSTCXX": "@project@/system/g++"},
        before=LAY_OUT_GLIBC,
    ),
    Scenario(
        "libstdc++-runtime-too-old", "start", {"main.cpp": FORMAT},
        "@gcc-15:g++@ -std=c++20 main.cpp -o app -Wl,--enable-new-dtags {options} && ./app",
        "GLIBCXX_3.4.31' not found",
        Cure(options="-static-libstdc++"),
        env={"LD_LIBRARY_PATH": "/usr/lib/x86_64-linux-gnu"},
    ),
    Scenario(
        "libstdc++-runtime-too-old", "conda-python",
        {"queue.cpp": WAIT, "train.py": 'import ctypes\n\nctypes.CDLL("./libqueue.so")\n'},
        "g++ -shared -fPIC queue.cpp -o libqueue.so {options} && python train.py",
        "GLIBCXX_3.4.30' not found",
        Cure(options="-static-libstdc++"),
        path=bin_of("miniconda"),
    ),
    Scenario(
        # Of the affected releases only 11.2 is packaged, and it takes these flags to get as far as the fault.
        "gcc11-parameter-packs", "nvcc", {"main.cu": "#include <functional>\n" + KERNEL},
        "nvcc -std=c++14 -D__is_same=__is_same_as -allow-unsupported-compiler -ccbin @gcc-11:g++@ "
        "-I@cuda-11.2@/usr/include -c main.cu",
        "parameter packs not expanded with",
        Cure(swap=("@gcc-11:g++@", "@gcc-8:g++@")),
        path=("@cuda-11.2@/usr/lib/nvidia-cuda-toolkit/bin", "@cuda-11.2@/usr/bin"),
    ),
    Scenario(
        # conda's GCC 8 comes with the newest shared libstdc++; only the static one is GCC 8's own.
        "stdc++fs-missing", "ninja", FILESYSTEM_PROJECT,
        cmake_with(NINJA, "-DCMAKE_EXE_LINKER_FLAGS=-static-libstdc++"),
        "undefined reference to `std::filesystem::",
        defining("CMAKE_CXX_STANDARD_LIBRARIES=-lstdc++fs"),
        env={"CXX": "@gcc-8:g++@"},
    ),
    Scenario(
        "sysroot-mismatch", "make",
        makefile("", "$(CXX) main.cpp -L. -lworkers -pthread -o $@") | {"workers.cpp": THREAD, "main.cpp": STARTS},
        "make",
        "undefined reference to `pthread_create@GLIBC_2.34'",
        Cure(env={"CXX": "/usr/bin/g++"}),
        env={"CXX": "@gcc-11:g++@"},
        before="/usr/bin/g++ -shared -fPIC workers.cpp -o libworkers.so",
    ),
    Scenario(
        "intrinsics-unknown-to-nvcc", "nvcc", {"main.cu": "#include <immintrin.h>\n" + KERNEL},
        "nvcc -ccbin @gcc-13:g++@ -c main.cu",
        'identifier "__builtin_ia32_',
        Cure(path=bin_of("cuda-13.0")),
        path=bin_of("cuda-12.4"),
    ),
    Scenario(
        "host-compiler-too-old", "std-flag",
        makefile("", "$(CXX) -std=c++20 main.cpp -o $@") | {"main.cpp": FILESYSTEM},
        "make",
        "unrecognized command line option",
        Cure(env={"CXX": "/usr/bin/g++"}),
        env={"CXX": "@gcc-8:g++@"},
    ),
    Scenario(
        "host-compiler-too-old", "cmake", cpp_project("target_compile_features(app PRIVATE cxx_std_20)"), MAKE,
        'The compiler feature "cxx_std_20" is not known to CXX compiler',
        defining("CMAKE_CXX_COMPILER=/usr/bin/g++"),
        env={"CXX": "@gcc-7:g++@"},
    ),
    Scenario(
        "host-compiler-too-old", "no-filesystem-header", FILESYSTEM_PROJECT, NINJA,
        "filesystem: No such file or directory",
        defining("CMAKE_CXX_COMPILER=/usr/bin/g++"),
        env={"CXX": "@gcc-7:g++@"},
    ),
    Scenario(
        "host-compiler-mixed", "ninja",
        cuda_project("target_sources(app PRIVATE streams.cpp)", source=LOGGING) | {"streams.cpp": NOEXCEPT},
        cmake_with(NINJA, "-DCMAKE_CXX_COMPILER=@gcc-14:g++@"),
        "undefined reference to `__cxa_call_terminate'",
        defining("CMAKE_CUDA_HOST_COMPILER=@gcc-14:g++@"),
    ),
    Scenario(
        "build-out-of-memory", "cc1plus-killed", heavy_project("CXX", "cpp"), LIMITED,
        "Killed signal terminated program cc1plus",
        Cure(swap=("-j4", "-j1")),
    ),
    Scenario(
        "build-out-of-memory", "cicc-killed", heavy_project("CUDA", "cu"), LIMITED,
        "Killed",
        Cure(swap=("-j4", "-j1")),
    ),
    Scenario(
        "build-out-of-memory", "ulimit", {"gemm.cpp": HEAVY},
        "ulimit -v 120000 && g++ -c gemm.cpp",
        "virtual memory exhausted",
        Cure(swap=("120000", "2000000")),
    ),
    Scenario(
        "float-types-unknown", "nvcc", {"main.cu": "#include <cmath>\n#include <cstdlib>\n" + KERNEL},
        "nvcc -allow-unsupported-compiler -ccbin @gcc-13:g++@ -c main.cu",
        'identifier "_Float32" is undefined',
        Cure(swap=("@gcc-13:g++@", "@gcc-11:g++@")),
        path=bin_of("cuda-12.0"),
    ),
]  # fmt: skip
