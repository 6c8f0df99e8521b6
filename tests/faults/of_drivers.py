"""Faults of the driver, as far as real driver libraries show them without a GPU. No cure can make these pass."""

from scenario import Cure, Scenario, bin_of

COUNT = {
    "main.cu": """\
#include <cstdio>
int main() {
  int count = 0;
  cudaError_t error = cudaGetDeviceCount(&count);
  if (error)
    std::fprintf(stderr, "CUDA error %d at %s:%d: %s\\n", error, __FILE__, __LINE__, cudaGetErrorString(error));
  return error != cudaSuccess;
}
"""
}
RUN = "nvcc main.cu -o app && ./app"
DRIVER = "@driver-535@/usr/lib/x86_64-linux-gnu/nvidia/current"
NO_DEVICE = "no CUDA-capable device is detected"

SCENARIOS = [
    Scenario(
        "driver-too-old", "start", COUNT, RUN,
        "CUDA driver version is insufficient for CUDA runtime version",
        Cure(path=bin_of("cuda-12.4"), leaves=NO_DEVICE),
        env={"LD_LIBRARY_PATH": DRIVER},
    ),
    Scenario(
        "driver-stub", "start", COUNT, RUN,
        "CUDA driver is a stub library",
        Cure(env={"LD_LIBRARY_PATH": DRIVER}, leaves=NO_DEVICE),
        path=bin_of("cuda-12.4"),
        env={"LD_LIBRARY_PATH": f"@project@/stubs:{DRIVER}"},
        before="mkdir stubs && ln -s @cuda-13.0@/lib64/stubs/libcuda.so stubs/libcuda.so.1",
    ),
    Scenario(
        "driver-not-loaded", "nvidia-smi", {}, "nvidia-smi",
        "couldn't communicate with the NVIDIA driver", None,
        path=("@driver-535@/usr/lib/nvidia/current",),
        env={"LD_LIBRARY_PATH": DRIVER},
    ),
    Scenario(
        "driver-not-loaded", "start", COUNT, RUN, NO_DEVICE, None,
        path=bin_of("cuda-12.4"),
        env={"LD_LIBRARY_PATH": DRIVER},
    ),
    Scenario(
        "container-without-gpu", "start",
        {"main.cu": '#include <cstdio>\n#include <cuda.h>\nint main() { std::printf("cuInit: %d\\n", cuInit(0)); }\n'},
        "nvcc main.cu -L@cuda-13.0@/lib64/stubs -lcuda -o app && ./app",
        "libcuda.so.1: cannot open shared object file",
        Cure(env={"LD_LIBRARY_PATH": DRIVER}, leaves="cuInit: 100"),
    ),
]  # fmt: skip
