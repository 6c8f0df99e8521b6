"""Faults of the toolkit and of CMake."""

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

CU = {"main.cu": KERNEL}
NVCC = "CMAKE_CUDA_COMPILER=@cuda-13.0:nvcc@"
RUNTIME = "#include <cuda_runtime.h>\nint main() { int version; return cudaRuntimeGetVersion(&version); }\n"
DRIVER = "#include <cuda.h>\nint start() { return cuInit(0); }\n"
STARTS = "int start();\nint main() { return start(); }\n"
CLOCK = "int main() {\n  cudaDeviceProp device{};\n  return device.clockRate + device.memoryClockRate;\n}\n"
HALF = "#include <cuda_fp16.h>\n__global__ void fma(__half2* x) { x[0] = __hfma2(x[0], x[1], x[2]); }\n"
WGMMA = '__global__ void fence() { asm volatile("wgmma.fence.sync.aligned;"); }\nint main() {}\n'
ASYNC = '__global__ void commit() { asm volatile("cp.async.commit_group;"); }\n'
ASSUMED_LAYOUT = makefile(
    "CUDA_HOME ?= /usr/local/cuda\nCUDA_INC = $(CUDA_HOME)/include\nCUDA_LIB = $(CUDA_HOME)/lib64",
    "$(CXX) -I$(CUDA_INC) main.cpp -L$(CUDA_LIB) -lcudart -o $@",
) | {"main.cpp": RUNTIME}
TARGETS = "@cuda-12.4@/targets/x86_64-linux"
THRUST = "#include <thrust/version.h>\nint main() { return THRUST_VERSION == 0; }\n"
TOOLKIT = ("find_package(CUDAToolkit REQUIRED)", "target_link_libraries(app PRIVATE CUDA::cudart)")
CUDA_17 = cuda_project("set_target_properties(app PROPERTIES CUDA_STANDARD 17)", minimum="3.10")
CCCL = "#include <cuda/std/type_traits>\n" + KERNEL

SCENARIOS = [
    Scenario(
        "arch-too-new", "ninja", cuda_project("set_target_properties(app PROPERTIES CUDA_ARCHITECTURES 120)"), NINJA,
        "Unsupported gpu architecture 'compute_120'",
        defining(NVCC),
        path=bin_of("cuda-12.4"),
    ),
    Scenario(
        "arch-too-new", "nvcc", CU, "nvcc -arch=sm_120 -c main.cu",
        "Value 'sm_120' is not defined for option 'gpu-architecture'",
        Cure(swap=("sm_120", "compute_90")),
        path=bin_of("cuda-12.4"),
    ),
    Scenario(
        "arch-too-new", "configure", cuda_project(), cmake_with(MAKE, "-DCMAKE_CUDA_ARCHITECTURES=100"),
        "Unsupported gpu architecture 'compute_100'",
        defining(NVCC),
        path=bin_of("cuda-12.4"),
    ),
    Scenario(
        "nvcc-not-on-path", "cmake", cuda_project(), NINJA,
        "Failed to detect a default CUDA architecture", defining(NVCC), path=(),
    ),
    Scenario(
        "nvcc-not-on-path", "with-architectures", cuda_project(), cmake_with(MAKE, "-DCMAKE_CUDA_ARCHITECTURES=80"),
        "No CMAKE_CUDA_COMPILER could be found", defining(NVCC), path=(), env={"CUDA_HOME": "@cuda-13.0@"},
    ),
    Scenario(
        "nvcc-not-on-path", "cudacxx", cuda_project(), NINJA,
        "Could not find compiler set in environment variable CUDACXX",
        Cure(env={"CUDACXX": "@cuda-13.0:nvcc@"}),
        path=(),
        env={"CUDACXX": "/usr/local/cuda-12.1/bin/nvcc"},
    ),
    Scenario(
        "nvcc-not-on-path", "make", makefile("NVCC ?= nvcc", "$(NVCC) main.cu -o $@") | CU, "make",
        "nvcc: No such file or directory", Cure(path=bin_of("cuda-13.0")), path=(),
    ),
    Scenario(
        "nvcc-not-on-path", "lone-link", CU, "nvcc -c main.cu",
        "cuda_runtime.h: No such file or directory",
        Cure(path=bin_of("cuda-13.0")),
        path=("@project@/../bin",),
        before="mkdir ~/bin && ln -s @cuda-13.0:nvcc@ ~/bin",
    ),
    Scenario(
        "toolkit-missing", "find-package", cpp_project(*TOOLKIT, source=RUNTIME), MAKE,
        "Could not find nvcc, please set CUDAToolkit_ROOT",
        Cure(path=bin_of("cuda-12.4")),
        path=(),
        system_cuda=False,
    ),
    Scenario(
        "toolkit-missing", "cmake4", cuda_project(), NINJA,
        "Failed to find nvcc",
        Cure(path=bin_of("cmake-4.4", "cuda-12.4")),
        path=bin_of("cmake-4.4"),
        system_cuda=False,
    ),
    Scenario(
        "toolkit-missing", "shell", CU, "nvcc -c main.cu",
        "nvcc: command not found", Cure(path=bin_of("cuda-12.4")), path=(), system_cuda=False,
    ),
    Scenario(
        "toolkit-shadowed", "ninja",
        cuda_project("set_target_properties(app PROPERTIES CUDA_ARCHITECTURES 100)"), NINJA,
        "Unsupported gpu architecture 'compute_100'",
        defining(NVCC, "CUDAToolkit_ROOT=@cuda-13.0@"),
        path=bin_of("cuda-12.4", "cuda-13.0"),
        env={"CUDA_HOME": "@cuda-13.0@"},
    ),
    Scenario(
        "arch-removed", "make",
        makefile("ARCHS = 70 80", "nvcc $(foreach a,$(ARCHS),-gencode arch=compute_$a,code=sm_$a) main.cu -o $@") | CU,
        "make {options}",
        "Unsupported gpu architecture 'compute_70'",
        Cure(options="ARCHS=80"),
    ),
    Scenario(
        "arch-removed", "nvcc", CU, "nvcc -arch=sm_35 -c main.cu",
        "Value 'sm_35' is not defined for option 'gpu-architecture'",
        Cure(swap=("sm_35", "sm_50")),
        path=bin_of("cuda-12.4"),
    ),
    Scenario(
        "architectures-empty", "target",
        cuda_project('set_target_properties(app PROPERTIES CUDA_ARCHITECTURES "${ARCHS}")'),
        NINJA, 'CUDA_ARCHITECTURES is empty for target "app"', defining("ARCHS=80"),
    ),
    Scenario(
        "architectures-empty", "variable", cuda_project(), cmake_with(MAKE, "-DCMAKE_CUDA_ARCHITECTURES=$ARCHS"),
        "CMAKE_CUDA_ARCHITECTURES must be non-empty if set", defining("CMAKE_CUDA_ARCHITECTURES=80"),
    ),
    Scenario(
        "native-without-gpu", "cmake", cuda_project(), cmake_with(NINJA, "-DCMAKE_CUDA_ARCHITECTURES=native"),
        'CUDA_ARCHITECTURES is set to "native", but no GPU was detected', defining("CMAKE_CUDA_ARCHITECTURES=80"),
    ),
    Scenario(
        "cuda-api-removed", "nvcc", cuda_project(source=CLOCK), MAKE,
        'has no member "clockRate"', defining("CMAKE_CUDA_COMPILER=@cuda-12.9:nvcc@"),
    ),
    Scenario(
        "cuda-api-removed", "gcc-colour", cpp_project(*TOOLKIT, source="#include <cuda_runtime.h>\n" + CLOCK),
        cmake_with(MAKE, "-DCMAKE_COLOR_DIAGNOSTICS=ON"),
        "has no member named ‘clockRate’",
        Cure(path=bin_of("cuda-12.9")),
        env={"CLICOLOR_FORCE": "1"},
    ),
    Scenario(
        "cmake-too-old", "invalid-standard", CUDA_17, MAKE, "CUDA_STANDARD is set to invalid value '17'",
        Cure(path=bin_of("cuda-12.4")),
        path=bin_of("cmake-3.16", "cuda-12.4"),
    ),
    Scenario(
        "cmake-too-old", "internal-variable", CUDA_17, MAKE, "CMAKE_CUDA17_EXTENSION_COMPILE_OPTION",
        Cure(path=bin_of("cuda-12.4")),
        path=bin_of("cmake-3.17", "cuda-12.4"),
    ),
    Scenario(
        "cmake-too-old", "dialect",
        cuda_project("set_target_properties(app PROPERTIES CUDA_STANDARD 20 CUDA_STANDARD_REQUIRED ON)"), NINJA,
        'requires the language dialect "CUDA20"',
        Cure(path=bin_of("cmake-4.4", "cuda-12.4")),
        path=bin_of("cmake-3.19", "cuda-12.4"),
    ),
    Scenario(
        "cmake-too-old", "all-major",
        cuda_project("set_target_properties(app PROPERTIES CUDA_ARCHITECTURES all-major)"),
        NINJA, 'Unknown CUDA architecture specifier "major"',
        Cure(path=bin_of("cuda-13.0")),
        path=bin_of("cmake-3.19", "cuda-13.0"),
    ),
    Scenario(
        "cmake-too-old", "native", cuda_project(), cmake_with(MAKE, "-DCMAKE_CUDA_ARCHITECTURES=native"),
        "Unsupported gpu architecture 'compute_",
        defining("CMAKE_CUDA_ARCHITECTURES=80"),
        path=bin_of("cmake-3.19", "cuda-12.4"),
    ),
    Scenario(
        "cmake-too-old", "minimum", cuda_project(minimum="3.24"), NINJA,
        "CMake 3.24 or higher is required",
        Cure(path=bin_of("cuda-13.0")),
        path=bin_of("cmake-3.19", "cuda-13.0"),
    ),
    Scenario(
        "driver-link-library-missing", "ninja",
        cpp_project(*TOOLKIT, "target_link_libraries(app PRIVATE cuda)", source=DRIVER + STARTS), NINJA,
        "cannot find -lcuda",
        Cure(edit=("CMakeLists.txt", "PRIVATE cuda)", "PRIVATE CUDA::cuda_driver)")),
    ),
    Scenario(
        "driver-link-library-missing", "needed-by", {"engine.cpp": DRIVER, "main.cpp": STARTS},
        "g++ main.cpp -L. -lengine {options} -o app",
        "libcuda.so.1, needed by",
        Cure(options="-Wl,-rpath-link,stubs"),
        before="mkdir stubs && ln -s @cuda-13.0@/lib64/stubs/libcuda.so stubs/libcuda.so.1 && "
        "g++ -shared -fPIC -I@cuda-13.0@/include engine.cpp -L@cuda-13.0@/lib64/stubs -lcuda -o libengine.so",
    ),
    Scenario(
        "host-flags-reach-nvcc", "werror", cuda_project("target_compile_options(app PRIVATE -Werror)"), NINJA,
        "is not defined for option 'Werror'",
        Cure(edit=("CMakeLists.txt", "-Werror", "$<$<COMPILE_LANGUAGE:CXX>:-Werror>")),
    ),
    Scenario(
        "host-flags-reach-nvcc", "nvcc", CU, "nvcc -fPIC -c main.cu",
        "Unknown option '-fPIC'", Cure(swap=("-fPIC", "-Xcompiler -fPIC")),
    ),
    Scenario(
        "host-flags-reach-nvcc", "msvc-flag", cuda_project("target_compile_options(app PRIVATE /EHsc)"), NINJA,
        "A single input file is required for a non-link phase",
        Cure(edit=("CMakeLists.txt", "/EHsc", "$<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/EHsc>")),
    ),
    Scenario(
        "arch-lacks-feature", "wgmma", cuda_project(source=WGMMA), cmake_with(NINJA, "-DCMAKE_CUDA_ARCHITECTURES=90"),
        "not supported on .target 'sm_90'", defining("CMAKE_CUDA_ARCHITECTURES=90a"),
    ),
    Scenario(
        "arch-lacks-feature", "cp-async", {"main.cu": ASYNC}, "nvcc {options} -c main.cu",
        "requires .target sm_80 or higher", Cure(options="-arch=sm_80"),
    ),
    Scenario(
        "arch-lacks-feature", "half", {"main.cu": HALF}, "nvcc {options} -c main.cu",
        'identifier "__hfma2" is undefined', Cure(options="-arch=sm_80"), path=bin_of("cuda-12.4"),
    ),
    Scenario(
        "toolkit-layout-unexpected", "header", ASSUMED_LAYOUT, "make {options}",
        "cuda_runtime.h: No such file or directory",
        Cure(options=f"CUDA_INC={TARGETS}/include CUDA_LIB={TARGETS}/lib"),
        path=bin_of("cuda-12.4"),
        env={"CUDA_HOME": "@cuda-12.4@"},
    ),
    Scenario(
        "toolkit-layout-unexpected", "library", ASSUMED_LAYOUT, f"make CUDA_INC={TARGETS}/include {{options}}",
        "cannot find -lcudart",
        Cure(options=f"CUDA_LIB={TARGETS}/lib"),
        path=bin_of("cuda-12.4"),
        env={"CUDA_HOME": "@cuda-12.4@"},
    ),
    Scenario(
        "findcuda-other-toolkit", "link",
        cmake_project(
            "CXX CUDA",
            "find_package(CUDA REQUIRED)",
            "add_executable(app main.cu)",
            "set_target_properties(app PROPERTIES CUDA_RUNTIME_LIBRARY None)",
            "target_link_libraries(app ${CUDA_LIBRARIES})",
        ) | {"main.cu": "int main() {\n  cudaDeviceProp device;\n  return cudaGetDeviceProperties(&device, 0);\n}\n"},
        cmake_with(MAKE, "-DCMAKE_CUDA_COMPILER=@cuda-12.4:nvcc@ -DCUDA_TOOLKIT_ROOT_DIR=@cuda-13.0@"),
        "undefined reference to `cudaGetDeviceProperties_v2'",
        defining(NVCC),
    ),
    Scenario(
        "header-version-mismatch", "cccl", {"main.cu": CCCL},
        "nvcc -I@cuda-13.2@/targets/x86_64-linux/include -c main.cu",
        "CUDA compiler and CUDA toolkit headers are incompatible",
        Cure(swap=("-I@cuda-13.2@/targets/x86_64-linux/include", "")),
    ),
    Scenario(
        "header-version-mismatch", "cpath", cuda_project(*TOOLKIT, source=CCCL), NINJA,
        'macro "__cudaLaunch" passed 2 arguments, but takes just 1',
        Cure(env={"CPATH": None}),
        env={"CPATH": "@cuda-12.9@/targets/x86_64-linux/include"},
    ),
    Scenario(
        "cccl-headers-moved", "ninja", cpp_project(*TOOLKIT, source=THRUST), NINJA,
        "thrust/version.h: No such file or directory",
        defining("CMAKE_CXX_FLAGS=-I@cuda-13.0@/include/cccl"),
    ),
    Scenario(
        "stale-cmake-cache", "compiler-gone", cuda_project(), "cmake -S . -B build {options} && cmake --build build",
        "is not a full path to an existing compiler tool",
        Cure(options="--fresh", keep_build=True),
        before="ln -s @cuda-12.4@ ~/cuda-12.4 && CUDACXX=~/cuda-12.4/bin/nvcc cmake -S . -B build && rm ~/cuda-12.4",
    ),
    Scenario(
        "stale-cmake-cache", "make", cpp_project(*TOOLKIT, source=RUNTIME), "{options} cmake --build build",
        "No rule to make target",
        Cure(options="cmake -S . -B build --fresh &&", keep_build=True),
        before="cp -rs @cuda-13.0@ ~/cuda-13.0 && cp --remove-destination @cuda-13.0:nvcc@ ~/cuda-13.0/bin && "
        "cmake -S . -B build -DCUDAToolkit_ROOT=$HOME/cuda-13.0 && cmake --build build && rm -r ~/cuda-13.0",
    ),
    Scenario(
        "stale-cmake-cache", "ninja", cpp_project(*TOOLKIT, source=RUNTIME), "{options} ninja -C build",
        "missing and no known rule to make it",
        Cure(options="cmake -S . -B build -G Ninja --fresh &&", keep_build=True),
        before="cp -rs @cuda-13.0@ ~/cuda-13.0 && cp --remove-destination @cuda-13.0:nvcc@ ~/cuda-13.0/bin && "
        "cmake -S . -B build -G Ninja -DCUDAToolkit_ROOT=$HOME/cuda-13.0 && ninja -C build && rm -r ~/cuda-13.0",
    ),
    Scenario(
        "standard-too-new", "nvcc", CU, "nvcc -std=c++23 -c main.cu",
        "Value 'c++23' is not defined for option 'std'", Cure(swap=("c++23", "c++20")),
    ),
    Scenario(
        "standard-too-new", "cmake", cuda_project(),
        cmake_with(NINJA, "-DCMAKE_CUDA_STANDARD=23 -DCMAKE_CUDA_STANDARD_REQUIRED=ON"),
        'requires the language dialect "CUDA23"', defining("CMAKE_CUDA_STANDARD=20"),
        path=bin_of("cmake-4.4", "cuda-13.0"),
    ),
    Scenario(
        "standard-too-old", "cub-needs-17", cuda_project(source="#include <cub/config.cuh>\n" + KERNEL),
        cmake_with(MAKE, "-DCMAKE_CUDA_STANDARD=14"),
        "requires at least C++17", defining("CMAKE_CUDA_STANDARD=17"),
    ),
]  # fmt: skip
