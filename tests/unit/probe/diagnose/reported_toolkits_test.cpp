// Toolkits, compilers and libraries of real machines. Each test is named after its report, which is on GitHub.

#include "probe/proof/identity.h"
#include "tests/unit/probe/diagnose/reported_machine.h"
#include "toolchains/base/format.h"
#include "toolchains/kits/settings.h"

namespace kitprobe {
namespace {

TEST_CASE_METHOD(Reported, "negativo17/cuda#11: Fedora's headers are in /usr/include/cuda, which FindCUDA misses") {
  const CudaRelease release = cuda_12_4();  // the thread's 9.1 has no C++17
  add_toolkit("/packed", release, Layout::wheel);
  for (const char* header : {"cuda_runtime.h", "cuda_runtime_api.h", "crt/host_config.h"})
    add_file(std::string("/usr/include/cuda/") + header, read_or_empty(host.files, posix("/packed/include") / header));
  for (const char* helper : {"bin/cudafe++", "bin/ptxas", "bin/fatbinary", "bin/nvlink", "bin/cicc"})
    add_program(std::string("/usr/") + helper);
  add_file("/usr/lib64/libcudart_static.a");
  add_program("/usr/bin/nvcc", nvcc_of(release,
                                       "#$ _HERE_=/usr/bin\n#$ PATH=/usr/bin\n"
                                       "#$ INCLUDES=-I/usr/include/cuda\n#$ LIBRARIES=-L/usr/lib64\n"));
  const Strings variables =
      map_to(finder_variables(healthy_kit()), [](const Setting& one) { return one.name + "=" + one.value; });
  CHECK(has(variables, "CUDA_TOOLKIT_ROOT_DIR=/usr"));
  CHECK(has(variables, "CUDA_TOOLKIT_INCLUDE=/usr/include/cuda"));
}

TEST_CASE_METHOD(Reported, "system76/docs#765: Pop!_OS has its toolkit in /usr/lib/cuda, and not yet on PATH") {
  use_gcc(10);
  add_toolkit("/usr/lib/cuda-11.2", cuda_of({11, 2, 152}, 10));
  add_link("/usr/lib/cuda", "cuda-11.2");
  add_cudnn("/usr/lib/cuda/targets/x86_64-linux", 8, 11);
  add_driver({11, 4}, {gpu_of({7, 5})});
  CHECK(healthy_kit("cudnn").name == "cuda11.2-gcc10");
}

TEST_CASE_METHOD(Reported, "flexflow/flexflow-train#866: Perlmutter's cuBLAS is outside CUDA_HOME") {
  const std::string sdk = "/opt/nvidia/hpc_sdk/Linux_x86_64/22.7";
  use_gcc(11);
  add_toolkit(sdk + "/cuda/11.7", cuda_of({11, 7, 64}, 11));
  add_file(sdk + "/math_libs/11.7/targets/x86_64-linux/include/cublas_api.h", "#define CUBLAS_VER_MAJOR 11\n");
  add_file(sdk + "/math_libs/11.7/targets/x86_64-linux/lib/libcublas.so");
  add_link(sdk + "/math_libs/11.7/include", "targets/x86_64-linux/include");
  add_link(sdk + "/math_libs/11.7/lib64", "targets/x86_64-linux/lib");
  set("CUDA_HOME", sdk + "/cuda/11.7");
  CHECK(healthy_kit("cublas").libraries.at(0).root == posix(sdk + "/math_libs/11.7"));
}

TEST_CASE_METHOD(Reported, "jax-ml/jax#22590: a cluster's module names the toolkit in many ways") {
  const std::string root = "/gpfslocalsys/cuda/12.2.0";
  add_toolkit(root, cuda_of({12, 2, 91}, 12));
  add_file(root + "/lib64/libcudart.so.12");
  set("PATH", fmt::format("{0}/samples:{0}/nvvm/bin:{0}/bin:/usr/bin", root));
  set("LD_LIBRARY_PATH",
      fmt::format("{0}/nvvm/lib64:{0}/extras/CUPTI/lib64:{0}/lib64:{0}/targets/x86_64-linux/lib", root));
  for (const char* variable : {"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "NVHPC_CUDA_HOME"}) set(variable, root);
  CHECK(healthy_kit().name == "cuda12.2-gcc12");
}

TEST_CASE_METHOD(Reported, "shader-slang/slang-rhi#342: CUDA_PATH is Nix's tree of links to each component") {
  const std::string nvcc = "/nix/store/a-cuda_nvcc-12.4.99";
  const std::string merged = "/nix/store/z9-cuda-merged-12.4";
  add_toolkit(nvcc, cuda_12_4(), Layout::wheel);
  for (const char* file : {"include/cuda_runtime.h", "include/cuda_runtime_api.h", "lib/libcudart_static.a",
                           "include/nvrtc.h", "lib/libnvrtc.so"}) {
    add_file(std::string("/nix/store/b-other/") + file, read_or_empty(host.files, posix(nvcc) / file));
    remove(nvcc + "/" + file);
    add_link(merged + "/" + file, std::string("/nix/store/b-other/") + file);
  }
  for (const char* file : {"/bin/nvcc", "/bin/nvcc.profile", "/include/crt/host_config.h"})
    add_link(merged + file, nvcc + file);
  set("CUDA_PATH", merged);
  CHECK(healthy_kit("nvrtc").libraries.at(0).file == posix(merged + "/lib/libnvrtc.so"));
}

TEST_CASE_METHOD(Reported, "ar4/deepwave#51: CUDA_HOME is a conda environment with lib and no lib64") {
  const std::string prefix = "/nas/home/wxu/miniconda3/envs/lsrtmdipnew";
  use_gcc(11);
  add_toolkit(prefix, cuda_of({11, 7, 99}, 11), Layout::wheel);
  add_dir(prefix + "/conda-meta");
  set("CUDA_HOME", prefix);
  CHECK(healthy_kit().toolkit.value().library_dir == posix(prefix + "/lib"));
}

TEST_CASE_METHOD(Reported, "flashinfer-ai/flashinfer#3493: the wheel of nvcc is 13.3, and that of the runtime 13.0") {
  const std::string wheels = "/root/miniconda3/envs/verl/lib/python3.12/site-packages/nvidia/cu13";
  add_toolkit("/usr/local/cuda", {{12, 8, 93}, 14, 19, "90 100 120"});
  add_toolkit(wheels, {{13, 3, 33}, 15, 21, "90 100 120"}, Layout::wheel);
  add_file(wheels + "/include/cuda_runtime_api.h", "#define CUDART_VERSION 13000\n");
  add_driver({13, 0}, {gpu_of({12, 0})});
  set("CUDA_HOME", wheels);
  set("PATH", wheels + "/bin:/usr/bin");
  CHECK(contains(fix_for("header-version-mismatch"), "both of one version"));
  CHECK(best_kit().name == "cuda12.8-gcc12");
}

TEST_CASE_METHOD(Reported, "rigaya/NVEnc#533: Arch's CUDA 12.3 fails with the default GCC 13, and works with 12") {
  use_gcc(13);
  add_gcc("/usr/bin/{}-12", {12});
  add_link("/usr/bin/g++", "x86_64-linux-gnu-g++-12");
  add_toolkit("/opt/cuda", cuda_of({12, 3, 52}, 12));
  // Arch's PKGBUILD deletes the #error.
  add_file("/opt/cuda/include/crt/host_config.h", "#if defined(__GNUC__)\n\n#if __GNUC__ > 12\n\n\n#endif\n#endif\n");
  set("CUDA_PATH", "/opt/cuda");
  CHECK(best_kit().name == "cuda12.3-gcc12");
}

TEST_CASE_METHOD(Reported, "ggml-org/llama.cpp#19100: CUDA 13.1 clashes with Tumbleweed's glibc until it is patched") {
  const std::string header = "/usr/local/cuda-13.1/include/crt/math_functions.h";
  use_gcc(15, 42);
  add_toolkit("/usr/local/cuda-13.1", {{13, 1, 115}, 15, 21, "75 90 120", true});
  set("PATH", "/usr/local/cuda-13.1/bin:/usr/bin");
  add_file(header, "extern double rsqrt(double x);\nextern double cospi(double x) _NV_SPECIFIER;\n");
  CHECK(codes_of(alarms()) == Strings{"glibc-math-clash"});
  add_file(header, "extern double rsqrt(double x) noexcept(true);\nextern double cospi(double x) _NV_SPECIFIER;\n");
  CHECK(healthy_kit().name == "cuda13.1-gcc15");
}

TEST_CASE_METHOD(Reported,
                 "AlexeyAB/darknet#8724: the Deep Learning AMI has cuDNN in the toolkit's lib, beside lib64") {
  use_gcc(9);
  add_toolkit("/usr/local/cuda-11.7", cuda_of({11, 7, 99}, 11));
  add_link("/usr/local/cuda", "cuda-11.7");
  add_cudnn("/usr/local/cuda-11.7", 8, 11);
  set("PATH", "/usr/local/cuda/bin:/usr/bin");
  CHECK(healthy_kit("cudnn").libraries.at(0).file == posix("/usr/local/cuda-11.7/lib/libcudnn.so.8"));
}

TEST_CASE_METHOD(Reported,
                 "andimarafioti/florence2-finetuning#2: LD_LIBRARY_PATH puts another cuDNN before PyTorch's") {
  const std::string packages = "/home/me/.venv/lib/python3.10/site-packages";
  add_toolkit("/usr/local/cuda-12.1", cuda_of({12, 1, 105}, 12));
  for (const std::string& prefix : {std::string("/usr/local/cuda-12.1"), packages + "/nvidia/cudnn"})
    add_cudnn(prefix, 8, 12);
  add_program("/home/me/.venv/bin/python",
              prints(R"(KITPROBE-FRAMEWORKS {"found": [{"name": "torch", "cuda": "12.1", "file": ")" + packages +
                     R"(/torch/__init__.py"}]})"));
  set("LD_LIBRARY_PATH", "/usr/local/cuda-12.1/lib");
  const Kit kit = best_kit({.python = posix("/home/me/.venv/bin/python")});
  const Findings found =
      check_identity(host, kit, true, {}, {{"cudnn-file", Loader(host).find("libcudnn.so.8").files.at(0).text()}});
  CHECK(found.back().code == Code::cudnn_version_mix);
  CHECK(found.back().fix == "Take /usr/local/cuda-12.1/lib off LD_LIBRARY_PATH.");
}

TEST_CASE_METHOD(Reported, "NVIDIA/TensorRT#573: a Jetson Nano is healthy, though its CUDA 10.2 has no C++17") {
  use_gcc(7);
  add_toolkit("/usr/local/cuda", {{10, 2, 89}, 8, 8, "30 32 35 50 52 53 60 61 62 70 72 75", true, "03 11 14"});
  add_driver({10, 2}, {{"NVIDIA Tegra X1", "GPU-1", {5, 3}}});
  driver_answer.nvml_gpus.clear();
  set("PATH", "/usr/local/cuda/bin:/usr/bin");
  CHECK(alarms().empty());
  REQUIRE(codes_of(why_no_kit()) == Strings{"standard-too-new"});
  CHECK_FALSE(contains(why_no_kit()[0].fix, "--std"));  // it takes nothing below 17
}

TEST_CASE_METHOD(Reported, "shriramsb/vDNN#1: /usr/bin/nvcc is a link that somebody made") {
  use_gcc(7);
  add_toolkit("/usr/local/cuda-10.2", {{10, 2, 89}, 8, 8, "30 35 37 50 60 70 75"});
  add_link("/usr/bin/nvcc", "/usr/local/cuda-10.2/bin/nvcc");
  add_driver({10, 2}, {gpu_of({3, 5})});
  REQUIRE(codes_of(alarms()) == Strings{"nvcc-not-on-path"});
  CHECK(contains(alarms()[0].message, "symbolic link outside"));
}

TEST_CASE_METHOD(Reported, "abetlen/llama-cpp-python#509: Ubuntu's CUDA 11.5 comes in front of NVIDIA's 12.9") {
  use_gcc(11);
  add_toolkit("/usr", cuda_of({11, 5, 119}, 11), Layout::debian);
  add_toolkit("/usr/local/cuda-12.9", cuda_12_9());
  add_link("/usr/local/cuda", "cuda-12.9");
  CHECK(contains(fix_for("toolkit-shadowed"), "--cuda 12.9"));
  CHECK(best_kit().name == "cuda12.9-gcc11");
}

TEST_CASE_METHOD(Reported, "kywch/AnyDexGrasp, MinkowskiEngine_install.md: a pixi environment has nvcc and GCC") {
  const std::string prefix = "/workspace/realdex/AnyDexGrasp/.pixi/envs/default";
  add_toolkit(prefix, cuda_of({12, 1, 105}, 12), Layout::wheel);
  add_gcc(prefix + "/bin/x86_64-conda-linux-gnu-{}", {12});
  add_link(prefix + "/bin/x86_64-conda-linux-gnu-c++", "x86_64-conda-linux-gnu-g++");
  add_driver({12, 6}, {gpu_of({8, 6})});
  set("PATH", prefix + "/bin:/usr/bin");
  set("CXX", prefix + "/bin/x86_64-conda-linux-gnu-c++");
  CHECK(healthy_kit().compiler.cxx.is_within(posix(prefix)));
}

TEST_CASE_METHOD(Reported,
                 "raiscui/FreeFix, notes.md: pixi's CUDA 11.8 is older than the GPU, and the system's is not") {
  const std::string prefix = "/root/FreeFix/.pixi/envs/default";
  use_gcc(11);
  add_toolkit(prefix, cuda_of({11, 8, 89}, 11), Layout::wheel);
  add_toolkit("/usr/local/cuda-12.8", {{12, 8, 93}, 14, 19, "90 100 120"});
  add_driver({13, 0}, {gpu_of({12, 0})});
  set("PATH", prefix + "/bin:/usr/bin");
  set("CUDA_HOME", prefix);
  CHECK(contains(fix_for("arch-too-new"), "newer toolkit"));
  CHECK(best_kit().name == "cuda12.8-gcc11");
}

TEST_CASE_METHOD(Reported, "ollama/ollama#8809: on Gentoo CXX names GCC 12, and nvcc still takes GCC 14") {
  use_gcc(14);
  add_gcc("/usr/bin/{}-12", {12});
  for (const std::string name : {"g++", "gcc"}) add_link("/usr/bin/" + name, "x86_64-linux-gnu-" + name + "-12");
  add_toolkit("/opt/cuda", cuda_of({12, 6, 85}, 13));
  set("CUDACXX", "/opt/cuda/bin/nvcc");
  set("CXX", "g++-12");
  CHECK(contains(fix_for("host-compiler-too-new"), "gcc@12"));
}

TEST_CASE_METHOD(Reported, "WireCell/wire-cell-toolkit#518: Spack's store is in a place of the user's choosing") {
  const std::string root = "/home/me/spack_installs/linux-zen4/cuda-12.9.1-vgywmul37jrybtfbrh437y3r23djwvoa";
  use_gcc(11);
  add_toolkit(root, cuda_12_9());
  CHECK(best_kit({.cuda = cuda(root + "/")}).findings.empty());
}

TEST_CASE_METHOD(Reported,
                 "visionbike/Platform-Setup-Guides: cuDNN is copied into the toolkit, and TensorRT is in /opt") {
  add_toolkit("/usr/local/cuda-12.8", {{12, 8, 93}, 14, 19, "80 86 90"});
  add_cudnn("/usr/local/cuda-12.8/targets/x86_64-linux", 9, 12);
  add_file("/opt/tensorrt-10.9.0/include/NvInferVersion.h", "#define NV_TENSORRT_MAJOR 10\n");
  add_file("/opt/tensorrt-10.9.0/lib/libnvinfer.so.10");
  add_driver({12, 8}, {gpu_of({8, 6})});
  set("PATH", "/opt/tensorrt-10.9.0/bin:/usr/local/cuda-12.8/bin:/usr/bin");
  set("LD_LIBRARY_PATH", "/opt/tensorrt-10.9.0/lib:/usr/local/cuda-12.8/lib64");
  CHECK(healthy_kit("cudnn,tensorrt").libraries.size() == 2);
}

TEST_CASE_METHOD(Reported,
                 "A book's appendix: Ubuntu 24.04's CUDA 12.0 under GCC 13, with a driver's library and no GPU") {
  use_gcc(13);
  add_gcc("/usr/bin/{}-12", {12});
  for (const std::string name : {"g++", "gcc"}) add_link("/usr/bin/" + name, "x86_64-linux-gnu-" + name + "-12");
  add_toolkit("/usr", cuda_of({12, 0, 140}, 12), Layout::debian);
  add_file("/usr/include/nccl.h", "#define NCCL_MAJOR 2\n");
  add_file("/usr/lib/x86_64-linux-gnu/libnccl.so", "2.18.3+cuda12.0");
  driver_answer = {.cuda_library = "/usr/lib/x86_64-linux-gnu/libcuda.so.1", .cuda_error = 100, .cuda_version = 13000};
  CHECK(healthy_kit("nccl").name == "cuda12.0-gcc12");
}

TEST_CASE_METHOD(Reported, "Shiloh0704/cuda-lite-linux: the distribution's cuDNN has its headers under the triplet") {
  add_toolkit("/usr", cuda_12_4(), Layout::debian);
  add_file("/usr/include/x86_64-linux-gnu/cudnn_version.h", "#define CUDNN_MAJOR 9\n");
  add_file("/usr/lib/x86_64-linux-gnu/libcudnn.so.9");
  CHECK(healthy_kit("cudnn").libraries.at(0).version == Version{9});
}

TEST_CASE_METHOD(Reported, "Project-HAMi/hami-workshop: Colab has stubs, a compatibility driver and the real one") {
  const std::string root = "/usr/local/cuda-13.0";
  add_toolkit(root, cuda_13_0());
  add_driver({13, 0}, {gpu_of({7, 5})});
  remove("/usr/lib/x86_64-linux-gnu/libcuda.so.1");
  for (const char* file : {"/include/nvml.h", "/include/cuda.h", "/lib64/stubs/libcuda.so",
                           "/lib64/stubs/libnvidia-ml.so", "/compat/libcuda.so.1"})
    add_file(root + file, file);
  for (const char* name : {"libcuda.so", "libcuda.so.1", "libnvidia-ml.so"})
    add_file(std::string("/usr/lib64-nvidia/") + name);
  driver_answer.cuda_library = "/usr/lib64-nvidia/libcuda.so.1";
  set("LD_LIBRARY_PATH", "/usr/lib64-nvidia");
  CHECK(healthy_kit().name == "cuda13.0-gcc12");
}

}  // namespace
}  // namespace kitprobe
