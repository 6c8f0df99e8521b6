// Every log here is made up, after the wording of public reports. The real ones are in tests/samples/logs.

#include "probe/diagnose/log/log_reader.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

// With `instead` in the place of `telling`, the log is a near miss, and does not show that cause.
struct MadeUp {
  const char* code;
  const char* log;
  const char* telling;
  const char* instead;
};

void check_all(std::initializer_list<MadeUp> logs) {
  for (const MadeUp& one : logs) {
    CAPTURE(one.log);
    const Code code = code_named(one.code).value();
    CHECK(has(read_log(one.log).causes.codes, code));
    const Causes of_near_miss = read_log(replace_all(one.log, one.telling, one.instead)).causes;
    CHECK((of_near_miss.confidence == Confidence::possible || !has(of_near_miss.codes, code)));
  }
}

}  // namespace

// clang-format off
TEST_CASE("the faults of clang and HIP are told from their near misses") {
  check_all({
      {"device-link-missing", "fatbinary fatal   : Unknown option 'im'", "'im'", "'x'"},
      {"clang-too-old-for-toolkit",
       "fatbinary fatal   : Unknown option '-image'\nclang++-19: error: fatbinary command failed with exit code 1",
       "'-image'", "'-x'"},
      {"compiler-missing", "clang-15: error: unable to execute command: Executable \"lld\" doesn't exist!",
       "Executable \"lld\" doesn't exist!", "Aborted"},
      {"compiler-missing", "CMake Error at a.cmake:5 (message):\n  CMAKE_HIP_COMPILER is set to the hipcc wrapper:\n",
       "CMAKE_HIP_COMPILER is set to the hipcc wrapper", "Bad"},
      {"cuda-source-compiled-as-host",
       "/usr/include/hip/hip_runtime_api.h:9:2: error: #error (\"Must define exactly one of __HIP_PLATFORM_AMD__ or\")",
       "__HIP_PLATFORM_AMD__", "RED"},
      {"cuda-source-compiled-as-host", "nvcc fatal   : Don't know what to do with 'a.hip'", ".hip", ".txt"},
      {"float-types-unknown", "/usr/include/c++/11/bits/std_abs.h:103:7: error: __float128 is not supported on this target",
       "__float128", "TLS"},
      {"sysroot-mismatch", "/usr/include/c++/9/cmath:45:15: fatal error: 'math.h' file not found\n#include_next <math.h>",
       "_next", ""},
      {"cmake-too-old",
       "CMake Error at a.cmake:106 (message):\n  The ROCm root directory:\n\n   /usr\n\n  does not contain the HIP runtime CMake package, expected at:\n",
       "does not contain the HIP runtime CMake package", "is empty"},
      {"hip-cuda-mismatch",
       "/opt/rocm/include/hip/nvidia_detail/nvidia_hip_runtime_api.h(2): error: class \"cudaDeviceProp\" has no member \"clockRate\"",
       "/opt/rocm/include/hip/nvidia_detail/nvidia_hip_runtime_api.h", "/src/a.cu"},
      {"project-flag-refused",
       "clang++ -Xptxas=-v --cuda-gpu-arch=sm_80 -x cuda -c a.cu\nclang++: error: unknown argument: '-Xptxas=-v'",
       "--cuda-gpu-arch=sm_80 -x cuda", ""},
      {"project-flag-refused",
       "nvcc --cuda-device-only -x cu -c a.hip\ng++: error: unrecognized command-line option '--cuda-device-only'",
       "nvcc --cuda-device-only -x cu", "g++ --cuda-device-only"},
      {"clang-too-old-for-toolkit",
       "/usr/include/c++/13/bits/basic_string.h:2544:22: error: use of undeclared identifier 'noinline'\n"
       "1 error generated when compiling for sm_90.", " when compiling for sm_90", ""},
      {"gfx-overridden", "HSA_OVERRIDE_GFX_VERSION gfx1030 is invalid", "is invalid", "is set"},
      {"device-permissions", "Unable to open /dev/kfd read-write: Permission denied", "/dev/kfd read-write", "a.txt"},
  });
}

TEST_CASE("the faults of Windows are told from their near misses") {
  check_all({
      {"vs-integration-missing",
       "CMake Error at CMakeDetermineCompilerId.cmake:503 (message):\n  No CUDA toolset\n  found.\n",
       "CUDA", "Fortran"},
      {"vs-integration-missing",
       "a.vcxproj(55,5): error MSB4019: The imported project \"CUDA 12.4.props\" was not found.",
       "CUDA 12.4", "masm"},
      {"msvc-too-new",
       "host_config.h(153): fatal error C1189: #error:  -- unsupported Microsoft Visual Studio version!",
       "Microsoft Visual Studio", "Qt"},
      {"msvc-stl-needs-newer-cuda",
       "yvals_core.h(902): error : static assertion failed with \"error STL1002: Unexpected\"",
       "STL1002", "STL4038"},
      {"vcvars-missing", "nvcc fatal   : Cannot find compiler 'cl.exe' in PATH", "cl.exe", "icx.exe"},
      {"vcvars-missing", "a.h(1): fatal error C1083: Cannot open include file: 'crtdefs.h'", "crtdefs", "defs"},
      {"vcvars-missing", "LINK : fatal error LNK1104: cannot open file 'kernel32.lib'", "kernel32", "kernels"},
      {"msvc-traditional-preprocessor",
       "a.h(23): fatal error C1189: #error: MSVC/cl.exe with traditional preprocessor is used",
       "fatal error C1189: #error", "warning C5105"},
      {"mingw-host-compiler", "nvcc fatal   : Host compiler targets unsupported OS.", "Host compiler", "Plugin"},
      {"vs-cpp-tools-missing",
       "CMake Error at CMakeLists.txt:2 (project):\n  Generator\n\n    Visual Studio 17 2022\n\n"
       "  could not find any instance of Visual Studio.\n", "Error", "Warning"},
      {"msvc-runtime-mismatch",
       "a.obj : error LNK2038: mismatch detected for 'RuntimeLibrary': value 'MT_StaticRelease'",
       "RuntimeLibrary", "boost_log_abi"},
      {"cuda-dll-not-on-path", "1/1 Test #1: gemm ....Exit code 0xc0000135", "135", "005"},
      {"cuda-dll-not-on-path", "FileNotFoundError: Could not find module 'cublas64_13.dll'", "cublas64_13", "zlib"},
      {"cuda-path-variable-missing",
       "CUDA 12.4.targets(606,9): error : The CUDA Toolkit v12.4 directory '' does not exist.",
       "CUDA Toolkit v12.4", "output"},
      {"build-out-of-memory", "a.cpp(9): fatal error C1060: compiler is out of heap space", "C1060", "C1061"},
      {"cuda-api-removed", "a.cpp(9): error C2039: 'clockRate': is not a member of 'cudaDeviceProp'", "clockRate",
       "clock"},
  });
}

TEST_CASE("a compiler's error is known in another language, and in a code page") {
  check_all({
      {"vcvars-missing", "a.h(1): fatal error C1083: Datei (Include) kann nicht geöffnet werden: \"corecrt.h\"",
       "corecrt", "core"},
      {"vcvars-missing", "a.h(1): fatal error C1083: 无法打开包括文件: “corecrt.h”: No such file", "corecrt", "core"},
      {"vcvars-missing", "a.cpp(1): fatal error C1034: iostream: 不包括路径集", "C1034", "C1035"},
      {"library-missing", "a.h(1): fatal error C1083: Datei kann nicht ge\x94" "ffnet werden: \"cudnn.h\"", "cudnn",
       "my_cudnn"},
      {"library-missing", "a.h(1): fatal error C1083: \xCE\xDE\xB7\xA8: \xA1\xB0" "cudnn.h\xA1\xB1", "cudnn.h",
       "kernels.h"},
      {"library-missing", "a.cpp:1:10: 致命错误：cudnn.h：没有那个文件或目录", "cudnn", "my_cudnn"},
      {"msvc-runtime-mismatch", "a.obj : error LNK2038: Konflikt ermittelt für \"RuntimeLibrary\"", "RuntimeLibrary",
       "abi"},
      {"msvc-runtime-mismatch", "a.obj : error LNK2038: 检测到“RuntimeLibrary”的不匹配项", "RuntimeLibrary", "abi"},
      {"cuda-api-removed", "a.cpp(9): error C2039: \"clockRate\" ist kein Member von \"cudaDeviceProp\".", "clockRate",
       "clock"},
      {"cuda-api-removed", "a.cpp(9): error C2039: \"clockRate\": 不是 \"cudaDeviceProp\" 的成员", "cudaDeviceProp", "Gpu"},
  });
}

TEST_CASE("the faults of the driver are told from their near misses") {
  const char* no_device = "RuntimeError: CUDA error: no CUDA-capable device is detected";
  check_all({
      {"driver-too-old", "RuntimeError: The NVIDIA driver on your system is too old (found version 11040).", "NVIDIA",
       "ODBC"},
      {"no-kernel-image", "RuntimeError: CUDA error: no kernel image is available for execution", "kernel", "boot"},
      {"driver-library-mismatch", "Failed to initialize NVML: Driver/library version mismatch", "Driver/library",
       "Schema"},
      {"container-without-gpu", "docker: Error response from daemon: could not select device driver \"\"", "device",
       "storage"},
      {"ptx-too-new", "CUDA error: the provided PTX was compiled with an unsupported toolchain.", "PTX", "plugin"},
      {"devices-hidden", no_device, "CUDA-capable", "audio"},
      {"wsl-driver-shadowed", no_device, "CUDA-capable", "audio"},
      {"driver-not-loaded", "modprobe: ERROR: could not insert 'nvidia': Key was rejected by service", "nvidia",
       "vboxdrv"},
      {"nouveau-bound", "NVRM: GPU 0000:01:00.0 is already bound to nouveau.", "NVRM: GPU", "e1000: port"},
      {"compat-unsupported-gpu", "Error 804: forward compatibility was attempted on non supported HW",
       "attempted on non", "on"},
      {"compat-driver-too-old", "Error 803: system has unsupported display driver / cuda driver combination", " / cuda",
       ""},
      {"uvm-stale", "RuntimeError: CUDA unknown error - this may be due to an incorrectly set up environment", "CUDA",
       "HTTP"},
      {"uvm-missing", "ERROR: Could not load UVM kernel module. Is nvidia-modprobe installed?", "UVM", "KVM"},
      {"driver-stub", "cuInit failed: CUDA_ERROR_STUB_LIBRARY", "STUB_LIBRARY", "INVALID_VALUE"},
      {"container-lost-gpu", "Failed to initialize NVML: Unknown Error", "NVML", "ALSA"},
      {"device-permissions", "Failed to initialize NVML: Insufficient Permissions", "NVML", "ALSA"},
      {"gpu-exclusive", "CUDA error: CUDA-capable device(s) is/are busy or unavailable", "CUDA", "USB"},
      {"fabric-manager-missing", "cudaGetDeviceCount(): Error 802: system not yet initialized", "802: system", "1: model"},
  });
}

TEST_CASE("a project's own slip is not called a fault of the toolchain") {
  check_all({
      {"driver-link-library-missing", "/usr/bin/ld: cannot find -lcuda: No such file", "-lcuda", "-lcuda_helpers"},
      {"library-missing", "ld.lld: error: unable to find library -lnccl", "-lnccl", "-lnccl_shim"},
      {"host-compiler-too-old", "g++: error: unrecognized command line option '-std=c++20'", "c++20", "c+20"},
      {"float-types-unknown", "stdlib.h(141): error: identifier \"_Float32\" is undefined", "_Float32", "Float32"},
      {"intrinsics-unknown-to-nvcc", "amx.h(42): error: identifier \"__builtin_ia32_ldtilecfg\" is undefined",
       "__builtin_ia32_", "my_"},
      {"sysroot-mismatch", "ld: libcudart.so: undefined reference to `dlopen@GLIBC_2.34'", "GLIBC_2.34", "MINE_1"},
      {"stdc++fs-missing", "a.cpp:(.text+0x1): undefined reference to `std::filesystem::status()'", "std::filesystem",
       "my::files"},
      {"arch-lacks-feature", "ptxas a.ptx, line 9; error   : Feature 'cp.async' requires .target sm_80 or higher",
       "requires .target sm_80 or higher", "has too few operands"},
      {"host-flags-reach-nvcc", "nvcc fatal   : Unknown option '-fopenmp'", "-fopenmp", "--gencod"},
      {"host-flags-reach-nvcc", "nvcc fatal   : Value '-MD' is not defined for option 'Werror'", "-MD", "reoder"},
      {"cmake-too-old", "CMake Error in a.txt:\n  CUDA_STANDARD is set to invalid value '17'\n", "17", "11.8"},
      {"cccl-headers-moved", "a.cpp:1:10: fatal error: cub/cub.cuh: No such file", "a.cpp:1:10: fatal error",
       "inflating"},
      {"stale-cmake-cache", "make: *** No rule to make target '/opt/cuda-12.4/lib/a.so'", "cuda-12.4", "cuda-samples"},
      {"build-out-of-memory", "FAILED: gemm.cu.o \nKilled\n", "gemm.cu.o", "run_tests"},
      {"build-out-of-memory", "FAILED: gemm.cu.o \nnvcc -c gemm.cu\nKilled\n", "Killed", "Killed 3 mutants"},
      {"build-out-of-memory", "make[2]: *** [build.make:76: gemm.cu.o] Error 137", "gemm.cu.o", "serve"},
      {"header-version-mismatch", "a.stub.c:13:2: error: macro \"__cudaLaunch\" passed 2 arguments", "__cudaLaunch",
       "LAUNCH"},
      {"library-missing", "-- Found CUDAToolkit: /opt\nCMake Error in a.txt:\n  It links to:\n\n    CUDA::cufft\n\n  but the target was not found.\n",
       "cufft", "cufftt"},
      {"library-missing", "-- Found CUDAToolkit: /opt\nCMake Error in a.txt:\n  It links to:\n\n    CUDA::cufft\n\n  but the target was not found.\n",
       "CUDAToolkit", "X"},
  });
}
// clang-format on

}  // namespace kitprobe
