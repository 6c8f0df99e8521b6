// Messages of frameworks, drivers and container engines that name their cause.

#include "probe/diagnose/log/symptoms.h"

namespace kitprobe {

using enum Code;

Rules symptoms_of_python() {
  return {
      {"not built with CUDA kernel binaries compatible|Ignoring [visible |]gpu device*compute capability|"
       "not compatible with Paddle installation with arch|Target GPU SM {#} is not supported|"
       "does not have kernels for|GPU program failed to execute|not compiled for*compute capability",
       likely(no_kernel_image)},
      {"mismatches the version that was used to compile|"
       "does not match the version [used to compile|torch was compiled with]|"
       "does not match the version of Cuda used to compile|compiled with a version of Cuda that does not match",
       surely(torch_cuda_mismatch)},
      {"were compiled with different CUDA [major |]versions", likely(torch_cuda_mismatch, python_packages_mismatch)},
      {"not [compiled|built|linked] with [CUDA|GPU|support for cuda|ROCm]|[compiled|built] without [CUDA|GPU]|"
       "No CUDA support|CUDA-enabled jaxlib is not installed|Cannot [initialize|get] CUDA*without ATen_cuda|"
       "with arguments from the 'CUDA' backend|provider 'CUDAExecutionProvider' is not in available|"
       "doesn't have NCCL built in|[GPU|CUDA] Tree Learner was not enabled|Unknown backend*'gpu' requested|"
       "Unknown backend[:|] [|'][gpu|cuda]|CPU-only [build|version|Caffe|mode]|"
       "Cannot use GPU because you have installed CPU|Backend 'cuda' is not in the list of known",
       likely(framework_without_cuda)},
      {"operator torchvision::nms does not exist|Couldn't load custom C++ ops|xFormers was built for",
       likely(extension_for_other_torch, python_packages_mismatch)},
      {"compiled using NumPy 1.x cannot be run|numpy.dtype size changed|numpy.ndarray size changed|"
       "compiled against API version|_ARRAY_API not found|multiarray failed to import|"
       "Descriptors cannot *be created directly|ResolutionImpossible|have conflicting dependencies|"
       "PJRT*API version*mismatch|Python version mismatch: module was compiled",
       likely(python_packages_mismatch)},
      {"No matching distribution found|Could not find a version that satisfies|"
       "is not a supported wheel on this platform|"
       "[no|have a source distribution or] wheel[s|] [with a matching|for the current platform]|"
       "Unable to find installation candidates|requires a different Python",
       likely(no_wheel_for_platform)},
      {"libdevice not found|Can't find libdevice|Couldn't [find a suitable version of|invoke|get] ptxas|"
       "Failed to launch ptxas|No PTX compilation provider|libNVVM cannot be found",
       likely(libdevice_missing)},
      {"cuDNN version incompatibility|Loaded runtime CuDNN library|"
       "Could not load library libcudnn_*undefined symbol|Could not load symbol cudnn",
       surely(cudnn_version_mix)},
      {"version of*must be at least as recent as the version against which|Outdated * installation found",
       likely(library_version_mix)},
      {"linked against [cuBLAS|cuDNN]* but loaded|engine plan file is not compatible with this version|"
       "Version tag does not match",
       maybe(library_version_mix)},
      {"Bus error*shared memory|insufficient shared memory|Error while [creating|attaching to] shared memory|"
       "failed to extend /dev/shm|posix_fallocate failed|unable to write to file </torch_|"
       "No available shared memory",
       surely(shared_memory_too_small)},
      {"Illegal instruction*core dumped|^Illegal instruction|~SIGILL~|0xc000001d|"
       "compiled to use * instructions, but these aren't available|built using AVX instructions|"
       "CPU does not support x86-64-v|Fatal Python error: Illegal instruction",
       likely(cpu_lacks_instruction)},
      {"JIT compilation failed|Failed to compile generated PTX with ptxas*not found", likely(libdevice_missing)},
      {"torch.utils.ffi is deprecated|Legacy autograd function",
       likely(extension_for_other_torch, torch_cuda_mismatch)},
      {"invalid command 'bdist_wheel'|No package metadata was found|DistributionNotFound|"
       "Cannot find a working triton",
       likely(python_module_missing)},
      {"VersionConflict|Requires-Python|Microsoft Visual C++*is not compatible*Python",
       likely(python_packages_mismatch)},
      {"CUDA Setup failed despite|DNN library is not found", maybe(runtime_library_not_found, library_cuda_mismatch)},
      {"DNN library initialization failed|Failed to get convolution algorithm|unable to find an engine to execute",
       maybe(cudnn_version_mix, gpu_out_of_memory)},
      {"Triton Error*device kernel image is invalid", likely(driver_too_old, toolkits_mixed)},
      {"Torch is not able to use GPU|deserialize object on a CUDA device but|"
       "torch.cuda.is_available() should be True",
       maybe(framework_without_cuda, gpu_missing)},
      {"Compile with USE_CUDA=1|GPU is not enabled|Device API [gpu|cuda] is not enabled|"
       "has no attribute '[StandardGpuResources|GpuIndex|index_cpu_to]|"
       "implementation for device cuda:{#} not found|no registered Platform called 'CUDA'|wasn't buil? with CUDA|"
       "Horovod has not been built with|was not found. CUDA support|"
       "[GPU|CUDA] [code|support] [was |is |]not compiled|built without NCCL|"
       "CUDA support is not [enabled|available] in this",
       likely(framework_without_cuda)},
      {"Cannot find DGL C++|xFormers can't load C++/CUDA", likely(extension_for_other_torch)},
      {"generic_type: *already [defined|registered]|multiple CuPy packages|IR version {#} incompatible|"
       "is used but incompatible|but you have * which is incompatible|UnsatisfiableError|"
       "Cannot install *because these package versions|No solution found when resolving|"
       "was built with * but *is installed|Numpy is not available",
       likely(python_packages_mismatch)},
      {"nothing provides __glibc", likely(glibc_too_old)},
      {"PackagesNotFoundError|ResolvePackageNotFound", likely(no_wheel_for_platform)},
      {"Unsupported .version", likely(ptx_too_new, toolkits_mixed), "application ptx input|cuLinkAddData|cuModuleLoad"},
      {"unsupported operand type(s) for +: 'NoneType'|expected str, bytes or os.PathLike object, not NoneType",
       likely(toolkit_missing, nvcc_not_on_path), "CUDA_HOME|cuda_dir|~nvcc"},
      {"No supported GPU compute capabilities found", likely(libdevice_missing, toolkit_too_old)},
      {"third-party dynamic library (*) that Paddle depends on|Cannot load cudnn shared library",
       likely(runtime_library_not_found, cuda_dll_not_on_path)},
      {"Requested [float16|bfloat16|int8_float16] compute type, but|too old to be supported by the triton|"
       "does not support [bfloat16|bf16]|doesn't support device capability|is not supported for the current GPU|"
       "Expected is_sm{#} to be true",
       likely(arch_lacks_feature)},
      {"Failed to infer device type|no compatible GPUs were discovered", maybe(gpu_missing, container_without_gpu)},
      {"TypeError: expected string or bytes-like|'NoneType' object has no attribute 'split'",
       likely(framework_without_cuda), "torch.version.cuda"},
      {"^Discarding http*[inconsistent|Requested]", maybe(no_wheel_for_platform)},
      {"[compiled|built] [to only use the|only for|for the] CPU|GPU [support is|is] disabled",
       maybe(framework_without_cuda)},
      {"_cpu' not implemented for '[Half|BFloat16]'", maybe(framework_without_cuda, not_a_fault)},
      {"package * seems to be not installed", likely(python_module_missing)},
  };
}

Rules symptoms_of_driver() {
  return {
      {"NVIDIA driver on your system is too old|unsatisfied condition: [cuda|driver|brand]|"
       "requirement error: *[cuda|driver]|does not support the required nvenc API|"
       "unsupported CUDA version: driver|container was built for NVIDIA Driver Release",
       surely(driver_too_old)},
      {"Driver/library version mismatch|NVRM: API mismatch|does not match DSO version",
       surely(driver_library_mismatch)},
      {"could not select device driver", likely(container_runtime_unregistered, container_without_gpu)},
      {"unknown or invalid runtime name: nvidia|Unknown runtime specified nvidia|unresolvable CDI devices|"
       "no runtime for 'nvidia' is configured|RuntimeClass 'nvidia' not found|"
       "failed to discover GPU vendor from CDI",
       surely(container_runtime_unregistered)},
      {"nvidia-container-cli: *[nvml error: driver not loaded|driver error: failed to process request]",
       likely(driver_not_loaded, gpu_missing)},
      {"WSL environment detected but no adapters", likely(gpu_missing, driver_too_old)},
      {"lib[cuda|nvidia-ml].so.1: file exists",
       likely(wsl_driver_shadowed)
           .saying("The image has a driver library of its own, where WSL wants to put Windows'.",
                   "Remove the driver's packages from the image.")},
      {"unknown flag: --gpus|Unsupported config option for *'runtime'|('devices' was unexpected)",
       likely(container_runtime_unregistered)
           .saying("This Docker or Compose is too old to pass on a GPU.",
                   "Use Docker 19.03 and Compose 1.28, or later.")},
      {"Found no NVIDIA driver on your system|NVIDIA Driver was not detected",
       likely(container_without_gpu, gpu_missing, driver_library_missing, driver_not_loaded)},
      // Frameworks and people shorten these statuses.
      {"no kernel image", surely(no_kernel_image)},
      {"driver version is insufficient", insufficient_driver()},
      {"No CUDA GPUs are available|no CUDA?capable device", no_device()},
      {"HSA_OVERRIDE_GFX_VERSION*is invalid", surely(gfx_overridden)},
      {"Unable to open /dev/kfd read-write: Permission denied", surely(device_permissions)},
      {"No HIP GPUs are available|Could not initialize Tensile host: No devices found",
       likely(device_permissions, container_without_gpu, gpu_missing)},
      {"t communicate with the NVIDIA driver", likely(driver_not_loaded, nouveau_bound, wsl_driver_shadowed)},
      {"nvidia*Key was rejected by service|Module nvidia not found|could not insert 'nvidia'|"
       "kernel driver does not appear to be running",
       likely(driver_not_loaded, gpu_missing)},
      {"NVRM*is already bound to|Nouveau kernel driver is currently in use|NVIDIA probe routine was not called",
       surely(nouveau_bound)},
      {"couldn't find libnvidia-ml.so|libcuda.so cannot found", likely(driver_library_missing)},
      {"Could not load UVM kernel module|nvidia-uvm*[no such file|not found]", likely(uvm_missing)},
      {"CUDA unknown error|cuInit*[CUDA_ERROR_UNKNOWN|unknown error]", likely(uvm_stale, uvm_missing)},
      {"Failed to initialize NVML: Unknown Error", likely(container_lost_gpu, driver_library_mismatch)},
      {"Unable to determine the device handle for|GPU has fallen off the bus|GPU is lost", surely(gpu_lost)},
      {"[CUDA|HIP|GPU] out of memory|OOM when allocating|ResourceExhaustedError|"
       "out of [GPU|device|video|CUDA] memory|RESOURCE_EXHAUSTED: Out of memory|cudaMalloc failed: out of memory|"
       "cupy*OutOfMemoryError|ran out of memory trying to allocate|Out of memory error on GPU",
       surely(gpu_out_of_memory)},
      {"[rocBLAS|hipBLASLt|rocblaslt] *Cannot read*Tensile|Unable to find code object for all|"
       "No compatible code objects found|HSA_STATUS_ERROR_INVALID_ISA",
       surely(hip_no_code_for_gpu)},
      {"P2P is disabled between|failed to open CUDA IPC handle|peer access is not supported|"
       "transport/[p2p|nvls].cc*[failure|failed]|Failed to bind NVLink SHARP|"
       "doesn't support faster communication broadband via P2P",
       likely(nccl_peer_access_failed)},
      {"no socket interface found|socket*Connect*[failed|refused|timed out|No route]|"
       "NET/[IB|Socket|OFI]*[error|fail]|Call to [ibv_*|connect*] failed|Connection closed by remote peer|"
       "client socket has [timed out|failed to connect]|Gloo connectFullMesh failed|Connect to * failed",
       likely(nccl_network_failed), "nccl|gloo|c10d|torch.distributed|~ibv_|NET/"},
      {"CDI [devices|host device|spec]|"
       "did you [configure the NVIDIA Container Toolkit|set the docker default runtime]|"
       "invoking the NVIDIA Container Runtime Hook directly|Incompatible [platform|strategy] detected|"
       "nvidia-container-cli: *[failed to add device rules|cgroup]",
       likely(container_runtime_unregistered)},
      {"/dev/[kfd|dri|nvidiactl|nvidia0]*No such file", likely(container_without_gpu, driver_not_loaded)},
      {"No such file*/sys/class/kfd/", maybe(gpu_missing)
                                           .saying("A tool of ROCm looked for an AMD GPU, and found none.",
                                                   "Name the architecture, as `kitprobe setup --arch` does.")},
      {"ROCk module is NOT loaded", likely(driver_not_loaded)},
      {"is not member of '[video|render]' group", likely(device_permissions)},
      {"HSA_STATUS_ERROR_OUT_OF_RESOURCES", maybe(device_permissions, hip_no_code_for_gpu), "rocminfo"},
      {"requires use of the NVIDIA open kernel modules",
       surely(driver_not_loaded)
           .saying("This GPU needs NVIDIA's open kernel modules, and the closed ones are installed.",
                   "Install the driver's open variant, and reboot.")},
      {"RmInitAdapter failed|^No devices were found", maybe(gpu_lost, driver_not_loaded)},
      {"Xid *: [48|63|64|94|95],|uncorrectable ECC error", likely(ecc_errors)},
      {"CUDA driver initialization failed", no_device()},
      {"No available memory for the cache blocks|can be stored in KV cache|available KV cache memory|"
       "Free memory on device*less than desired|"
       "[failed|unable] to allocate *[CUDA{#}|ROCm{#}|from device|device memory|GPU memory]|"
       "not enough [GPU|video|device] memory[$|.|,|:| ]|device has[n't| not] enough memory|Allocation on device|"
       "BFCArena*Failed to allocate",
       likely(gpu_out_of_memory)},
      {"ibv_[reg_mr|create_cq|create_qp]*Cannot allocate memory", likely(nccl_network_failed, limit_too_low)},
      {"nvidia.com/gpu=*no such file", likely(container_runtime_unregistered)},
      {"lib[nv|cuda.so]*: file too short", likely(container_without_gpu, driver_library_missing)},
      {"CURAND_STATUS_LAUNCH_FAILURE", maybe(no_kernel_image)},
      {"Unable to find the kernel source tree|Bad return status for module build|"
       "Unable to load the [kernel module 'nvidia|'nvidia]|Failed to load the NVIDIA kernel module",
       likely(driver_not_loaded)},
      {"Could not find any nv [files|libraries|binaries] on this host", likely(gpu_missing, driver_library_missing)},
      {"amdgpu is not supported|unsupported gfx|Unsupported HSA device gfx", likely(hip_no_code_for_gpu)},
      {"DistNetworkError|RendezvousConnectionError|Timed out *waiting for clients|Socket Timeout|"
       "Connection [reset by peer|refused|timed out]",
       maybe(nccl_network_failed, not_a_fault), "nccl|gloo|c10d|torch?distributed"},
      {"Watchdog caught collective operation timeout",
       maybe(nccl_peer_access_failed, not_a_fault, nccl_network_failed)},
      {"^Bus error|~SIGBUS~|exitcode[ |]: -7", maybe(shared_memory_too_small)},
      {"nvidia-container-cli: initialization error", maybe(driver_not_loaded, driver_library_missing)},
      {"nvml error: unknown error", maybe(gpu_lost, container_lost_gpu)},
      {"Failed to initialize NVML", maybe(container_without_gpu, driver_not_loaded)},
      {"error executing hook*nvidia", maybe(container_runtime_unregistered)},
      {"DataLoader worker*exited unexpectedly", maybe(shared_memory_too_small, build_out_of_memory)},
      {"CL_PLATFORM_NOT_FOUND_KHR", maybe(driver_library_missing, gpu_missing)},
      {"not compiled for [the|this|your] [gpu|device]|mismatch of architecture|"
       "compiled for compute capability*on device with",
       likely(no_kernel_image)},
      {"Insufficient driver", maybe(driver_too_old, gpu_missing)},
      {"CL_MEM_OBJECT_ALLOCATION_FAILURE", likely(gpu_out_of_memory)},
      {"OPTIX_ERROR_LIBRARY_NOT_FOUND", likely(driver_library_missing)},
  };
}

}  // namespace kitprobe
