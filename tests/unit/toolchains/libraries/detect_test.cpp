#include "tests/unit/machine.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

struct Workstation : Debian {
  Workstation() { add_toolkit("/opt/cuda", cuda_12_4()); }

  Kit kit_with(std::string_view libraries) const {
    return best_kit({.cuda = cuda("12.4"), .libraries = parse_library_needs(libraries)});
  }

  void add_cublas(const std::string& prefix) {
    add_file(prefix + "/include/cublas_api.h", "#define CUBLAS_VER_MAJOR 12\n#define CUBLAS_VER_MINOR 4\n");
    add_file(prefix + "/lib64/libcublas.so");
  }
};

TEST_CASE_METHOD(Workstation, "A part of the toolkit is taken from the kit's own toolkit only") {
  add_toolkit("/opt/other", cuda_12_9());
  add_cublas("/opt/other");
  add_cublas("/usr");
  CHECK(codes_of(kit_with("cublas").findings) == Strings{"library-missing"});
  add_cublas("/opt/cuda");
  CHECK(kit_with("cublas>=12.4").libraries.at(0).file == posix("/opt/cuda/targets/x86_64-linux/lib/libcublas.so"));
}

TEST_CASE_METHOD(Debian, "The HPC SDK's libraries lie beside its toolkit") {
  const std::string sdk = "/opt/nvidia/hpc_sdk/Linux_x86_64/24.5";
  add_toolkit(sdk + "/cuda/12.4", cuda_12_4());
  add_file(sdk + "/math_libs/12.4/include/cufft.h", "#define CUFFT_VER_MAJOR 11\n");
  add_file(sdk + "/math_libs/12.4/lib64/libcufft.so");
  CHECK(best_kit({.libraries = parse_library_needs("cufft")}).libraries.at(0).root == posix(sdk + "/math_libs/12.4"));
}

TEST_CASE_METHOD(Workstation, "A library built for another CUDA is passed over, and is the reason if none fits") {
  add_cudnn("/usr", 9, 13);
  CHECK(codes_of(kit_with("cudnn").findings) == Strings{"library-cuda-mismatch"});
  add_cudnn("/usr/lib/python3/dist-packages/nvidia/cudnn", 9, 12);
  CHECK(kit_with("cudnn").libraries.at(0).file ==
        posix("/usr/lib/python3/dist-packages/nvidia/cudnn/lib/libcudnn.so.9"));
}

TEST_CASE_METHOD(Workstation, "A library inside another toolkit is not borrowed") {
  add_toolkit("/opt/other", cuda_12_9());
  add_cudnn("/opt/other/targets/x86_64-linux", 9, 12);
  CHECK(codes_of(kit_with("cudnn").findings) == Strings{"library-cuda-mismatch"});
}

TEST_CASE_METHOD(Workstation, "A hinted library comes first, and a version requirement beats the hint") {
  add_cudnn("/usr", 9, 12);
  add_cudnn("/data/cudnn", 8, 12);
  set("CUDNN_ROOT", "/data/cudnn");
  CHECK(kit_with("cudnn").libraries.at(0).version == Version{8, 1});
  CHECK(kit_with("cudnn>=9,<10").libraries.at(0).version == Version{9, 1});
  CHECK(kit_with("cudnn>=10").is_rejected());
}

TEST_CASE_METHOD(Workstation, "A library whose version cannot be read meets no version requirement") {
  add_cudnn("/usr", 9, 12);
  add_file("/usr/include/cudnn_version.h", "#pragma once\n");
  CHECK_FALSE(kit_with("cudnn").is_rejected());
  CHECK(kit_with("cudnn<9").is_rejected());
}

TEST_CASE_METHOD(Workstation, "A header without its library is no install, and an optional library rejects nothing") {
  add_file("/usr/include/nccl.h", "#define NCCL_MAJOR 2\n");
  CHECK(kit_with("nccl").is_rejected());
  const Kit kit = kit_with("nccl?,tensorrt?");
  CHECK_FALSE(kit.is_rejected());
  CHECK(codes_of(kit.findings) == Strings{"library-missing", "tensorrt-missing"});
}

TEST_CASE_METHOD(Workstation, "The CUDA that a library was built for is found where it straddles two reads") {
  add_file("/usr/include/nccl.h", "#define NCCL_MAJOR 2\n");
  add_file("/usr/lib/libnccl.so.2", std::string((std::size_t{4} << 20U) - 2, '\0') + "+cuda13.0");
  CHECK(codes_of(kit_with("nccl").findings) == Strings{"library-cuda-mismatch"});
}

}  // namespace
}  // namespace kitprobe
