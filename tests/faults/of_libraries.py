"""Faults of libraries and Python frameworks."""

from scenario import (
    KERNEL,
    MAKE,
    NINJA,
    PIP,
    Cure,
    Scenario,
    bin_of,
    cpp_project,
    cuda_project,
    defining,
    makefile,
)

RUNTIME = "#include <cuda_runtime.h>\nint main() { cudaGetErrorName(cudaSuccess); }\n"
CUDNN = "#include <cudnn.h>\nint main() { return cudnnGetVersion() == 0; }\n"
CUBLAS = "#include <cublas_v2.h>\nint main() { return !cublasGetStatusName(CUBLAS_STATUS_SUCCESS); }\n"
FIND_CUDNN = {
    "cmake/FindCUDNN.cmake": """\
find_path(CUDNN_INCLUDE_DIR cudnn.h)
find_library(CUDNN_LIBRARY cudnn)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(CUDNN DEFAULT_MSG CUDNN_LIBRARY CUDNN_INCLUDE_DIR)
"""
}
MODULES = "list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)"
TENSORRT = "#ifdef WITH_TENSORRT\n#include <NvInfer.h>\n#endif\nint main() {}\n"

# Debian's translations, where GCC, the linker and Make look for them.
GERMAN = {"LANG": "de_DE.UTF-8", "LOCPATH": "@project@/../locales"}
MAKE_LOCALE = "mkdir ~/locales && I18NPATH=@german@/usr/share/i18n localedef -i de_DE -f UTF-8 ~/locales/de_DE.UTF-8"
TRANSLATED = "mount --bind @german@/usr/share/locale /usr/share/locale && "

TORCH = "$(echo @torch@/lib/*/site-packages/torch)"
PADDLE_OPERATOR = """\
#include "paddle/extension.h"
#include "paddle/phi/core/storage_properties.h"
std::vector<paddle::Tensor> Same(const paddle::Tensor& x) { return {x}; }
PD_BUILD_OP(same).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Same));
"""
PADDLE_SETUP = """\
from paddle.utils.cpp_extension import CppExtension, setup

setup(name="same_op", ext_modules=CppExtension(sources=["same.cc"], extra_compile_args=["-DPADDLE_WITH_DNNL"]))
"""
THROWS = """\
#include <c10/util/Exception.h>
extern "C" void refuse() { throw c10::Error({"refuse", "op.cpp", 2}, std::string("no")); }
"""
# PyTorch finds its own cuDNN whatever the loader's path, unless another library has loaded one before.
CUDNN_FIRST = """\
import ctypes

ctypes.CDLL("./libdecoder.so")
import torch

print(torch.backends.cudnn.version())
"""
CUDA_EXTENSION = {
    "setup.py": """\
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(name="fused_ops", version="0.1", ext_modules=[CUDAExtension("fused_ops", ["ops.cu"])],
      cmdclass={"build_ext": BuildExtension})
""",
    "ops.cu": KERNEL,
}

SCENARIOS = [
    Scenario(
        "torch-cuda-mismatch", "pip", CUDA_EXTENSION, PIP,
        "mismatches the version that was used to compile",
        Cure(env={"CUDA_HOME": "@cuda-13.0@"}),
        path=bin_of("torch"),
        env={"CUDA_HOME": "@cuda-12.4@", "TORCH_CUDA_ARCH_LIST": "8.0"},
    ),
    Scenario(
        "toolkit-missing", "pip", CUDA_EXTENSION, PIP,
        "CUDA_HOME environment variable is not set",
        Cure(env={"CUDA_HOME": "@cuda-13.2@", "LIBRARY_PATH": "@cuda-13.2@/lib"}),
        path=bin_of("torch"),
        env={"TORCH_CUDA_ARCH_LIST": "8.0"},
        system_cuda=False,
    ),
    Scenario(
        "arch-removed", "pip", CUDA_EXTENSION, PIP,
        "Unsupported gpu architecture 'compute_70'",
        Cure(env={"TORCH_CUDA_ARCH_LIST": "8.0"}),
        path=bin_of("torch", "cuda-13.0"),
        env={"TORCH_CUDA_ARCH_LIST": "7.0;8.0"},
    ),
    Scenario(
        "native-without-gpu", "pip", CUDA_EXTENSION, PIP,
        "IndexError: list index out of range",
        Cure(env={"TORCH_CUDA_ARCH_LIST": "8.0"}),
        path=bin_of("torch", "cuda-13.0"),
    ),
    Scenario(
        "cxx11-abi-mismatch", "import",
        {"op.cpp": THROWS, "train.py": 'import torch\n\ntorch.ops.load_library("libop.so")\n'},
        f"g++ -std=c++20 -shared -fPIC -D_GLIBCXX_USE_CXX11_ABI=0 -I{TORCH}/include op.cpp -L{TORCH}/lib -lc10 "
        "-Wl,-z,now -o libop.so && python train.py",
        "undefined symbol: _ZN3c105ErrorC",
        Cure(swap=("ABI=0", "ABI=1")),
        path=bin_of("torch"),
    ),
    Scenario(
        "cxx11-abi-mismatch", "link", {"op.cpp": THROWS + "int main() {}\n"},
        f"g++ -std=c++20 -D_GLIBCXX_USE_CXX11_ABI=0 -I{TORCH}/include op.cpp -L{TORCH}/lib -lc10 -o app",
        "undefined reference to `c10::Error::Error(c10::SourceLocation, std::string)'",
        Cure(swap=("ABI=0", "ABI=1")),
    ),
    Scenario(
        "runtime-library-not-found", "start", {"main.cu": RUNTIME},
        "nvcc -cudart shared main.cu -o app {options} && ./app",
        "libcudart.so.12: cannot open shared object file",
        Cure(options="-Xlinker -rpath=@cuda-12.4@/lib"),
        path=bin_of("cuda-12.4"),
    ),
    Scenario(
        "runtime-library-not-found", "python",
        {"ops.cu": RUNTIME, "train.py": 'import ctypes\n\nctypes.CDLL("./libops.so")\n'},
        "python3 train.py",
        "libcudart.so.12: cannot open shared object file",
        Cure(env={"LD_LIBRARY_PATH": "@cuda-12.4@/lib"}),
        before="@cuda-12.4:nvcc@ -cudart shared -shared -Xcompiler -fPIC ops.cu -o libops.so",
    ),
    Scenario(
        "library-missing", "find-cudnn", cpp_project(MODULES, "find_package(CUDNN REQUIRED)") | FIND_CUDNN, NINJA,
        "Could NOT find CUDNN", defining("CUDNN_ROOT=@cuda-13.0@"), path=bin_of("cuda-12.4"),
    ),
    Scenario(
        "library-missing", "cublas-header", {"main.cu": CUBLAS}, "nvcc main.cu -lcublas -o app",
        "cublas_v2.h: No such file or directory", Cure(path=bin_of("cuda-13.0")), path=bin_of("cuda-12.4"),
    ),
    Scenario(
        "library-missing", "cublas-target",
        cuda_project("find_package(CUDAToolkit REQUIRED)", "target_link_libraries(app CUDA::cublas)", source=CUBLAS),
        MAKE, "CUDA::cublas but the target was not found", Cure(path=bin_of("cuda-13.0")), path=bin_of("cuda-12.4"),
    ),
    Scenario(
        "library-missing", "cudnn-german",
        makefile("", "$(CXX) -I@cuda-13.2@/targets/x86_64-linux/include $(CUDNN) main.cpp -lcudnn -o $@")
        | {"main.cpp": CUDNN},
        TRANSLATED + "make {options}",
        "schwerwiegender Fehler: cudnn.h",
        Cure(options="CUDNN='-I@cuda-13.0@/include -L@cuda-13.0@/lib64'"),
        env=GERMAN,
        before=MAKE_LOCALE,
    ),
    Scenario(
        "cudnn-version-mix", "torch", {"train.py": CUDNN_FIRST, "decoder.cpp": CUDNN},
        "python train.py",
        "cuDNN version incompatibility",
        Cure(swap=("python", "LD_LIBRARY_PATH=$(echo @torch@/lib/*/site-packages/nvidia/cudnn/lib) python")),
        path=bin_of("torch"),
        env={"LD_LIBRARY_PATH": "@cuda-13.0@/lib64"},
        before="g++ -shared -fPIC -I@cuda-13.0@/include decoder.cpp -L@cuda-13.0@/lib64 -lcudnn -o libdecoder.so",
    ),
    Scenario(
        "tensorrt-missing", "header",
        cpp_project(
            'option(WITH_TENSORRT "Build the TensorRT backend" ON)',
            "target_compile_definitions(app PRIVATE $<$<BOOL:${WITH_TENSORRT}>:WITH_TENSORRT>)",
            source=TENSORRT,
        ),
        MAKE, "NvInfer.h: No such file or directory", defining("WITH_TENSORRT=OFF"),
    ),
    Scenario(
        "nvtoolsext-removed", "cmake",
        cpp_project("find_package(CUDAToolkit REQUIRED)", "target_link_libraries(app CUDA::nvToolsExt)"), NINJA,
        "CUDA::nvToolsExt but the target was not found",
        Cure(edit=("CMakeLists.txt", "CUDA::nvToolsExt", "CUDA::nvtx3")),
    ),
    Scenario(
        "nvtoolsext-removed", "link", {"main.cu": "#include <nvtx3/nvToolsExt.h>\n" + KERNEL},
        "nvcc main.cu -lnvToolsExt -o app", "cannot find -lnvToolsExt", Cure(swap=("-lnvToolsExt", "")),
    ),
    Scenario(
        "onednn-macro-mismatch", "setup", {"same.cc": PADDLE_OPERATOR, "setup.py": PADDLE_SETUP},
        "python setup.py build",
        "fatal error: dnnl.hpp: No such file or directory",
        Cure(edit=("setup.py", '"-DPADDLE_WITH_DNNL"', "")),
        path=bin_of("paddle"),
    ),
    Scenario(
        # The wheel's dnnl.hpp only includes another header, which the wheel lacks.
        "onednn-macro-mismatch", "forwarding-header", {"op.cc": '#include "paddle/phi/core/storage_properties.h"\n'},
        "headers=$(echo @paddle@/lib/*/site-packages/paddle/include) && "
        "g++ -std=c++17 -DPADDLE_WITH_DNNL -I$headers -I$headers/third_party/install/onednn/include -c op.cc",
        "oneapi/dnnl/dnnl.hpp: No such file or directory",
        Cure(swap=("-DPADDLE_WITH_DNNL", "")),
    ),
]  # fmt: skip
