#include "tests/unit/testing.h"
#include "tests/unit/windows_machine.h"

namespace kitprobe {
namespace {

struct Workstation : Windows {
  Workstation() { add_studio(community_2022()); }

  Toolkit only_toolkit() const {
    const auto toolkits = scan().toolkits;
    REQUIRE(toolkits.size() == 1);
    CHECK(code_of(toolkits[0].problem) == "none");
    return toolkits[0];
  }
  Kit kit_with(std::string_view libraries, std::string_view toolkit = ">=11") const {
    return best_kit({.cuda = cuda(toolkit), .libraries = parse_library_needs(libraries)});
  }
  // One of the sets that cuDNN's installer keeps side by side.
  void add_cudnn_set(const Path& root, const std::string& release, const std::string& under_bin = "") {
    add_file((root / "include" / release / "cudnn_version.h").text(), "#define CUDNN_MAJOR 9\r\n");
    add_file((root / "lib" / release / "x64/cudnn.lib").text());
    add_file((root / "bin" / release / under_bin / "cudnn64_9.dll").text());
  }
};

}  // namespace

TEST_CASE_METHOD(Workstation,
                 "a toolkit in the default directory is found, and its DLLs are where that release has them") {
  add_cuda({12, 9, 86});
  add_cuda({13, 0, 88});
  const auto toolkits = scan().toolkits;
  CHECK(map_to(toolkits, &Toolkit::dll_dir) ==
        Paths{windows(cuda_root("13.0") + "/bin/x64"), windows(cuda_root("12.9") + "/bin")});
  CHECK(toolkits.at(0).library_dir == windows(cuda_root("13.0") + "/lib/x64"));
  CHECK(toolkits.at(0).version() == Version{13, 0, 88});
  CHECK(scan().problems().empty());
}

TEST_CASE_METHOD(Workstation, "a toolkit elsewhere is one entry, whichever variables and keys name it in any case") {
  add_cuda("D:/CUDA/v12.9", {12, 9, 86});
  CHECK(scan().toolkits.empty());
  set_registry(R"(HKLM\SOFTWARE\NVIDIA Corporation\GPU Computing Toolkit\CUDA\v12.9)", "InstallDir",
               R"(D:\cuda\V12.9)");
  CHECK(only_toolkit().provenance.found_by == Strings{"registry"});
  set("CUDA_PATH_V12_9", R"(d:\Cuda\v12.9\)");
  set("Cuda_Path", R"(D:\CUDA\v12.9)");
  set("Path", R"("D:\CUDA\v12.9\BIN";C:\Windows)");
  CHECK(only_toolkit().provenance.found_by == Strings{"CUDA_PATH", "PATH", "CUDA_PATH_V12_9", "registry"});
  CHECK(only_toolkit().root.text() == "D:/CUDA/v12.9");
}

TEST_CASE_METHOD(Workstation, "a conda toolkit is found under Library, active or not") {
  const Path root = windows("C:/Users/me/miniforge3/envs/gpu/Library");
  add_cuda(root.text(), {12, 9, 86}, WindowsLayout::conda);
  SECTION("active") {
    set("CONDA_PREFIX", root.parent().native_text());
  }
  SECTION("listed") {
    add_file("C:/Users/me/.conda/environments.txt", "C:\\Gone\r\n" + root.parent().native_text() + "\r\n");
  }
  SECTION("searched for") {
    search = {root.parent().parent()};
  }
  CHECK(only_toolkit().library_dir == root / "lib");
  CHECK(only_toolkit().dll_dir == root / "bin");
}

TEST_CASE_METHOD(Workstation, "the wheels of a Python make a toolkit") {
  const Path root = windows("D:/venv/Lib/site-packages/nvidia/cu13");
  add_cuda(root.text(), {13, 0, 88}, WindowsLayout::wheel);
  add_program("D:/venv/Scripts/python.exe");
  SECTION("a virtual environment") {
    set("VIRTUAL_ENV", R"(D:\venv)");
  }
  SECTION("a Python on PATH") {
    set("PATH", R"(D:\venv)");
  }
  CHECK(only_toolkit().dll_dir == root / "bin/x86_64");
}

TEST_CASE_METHOD(Workstation, "a toolkit with no import library is incomplete") {
  add_cuda({12, 9, 86});
  remove(cuda_root("12.9") + "/lib");
  CHECK(contains(why_no_kit().at(0).message, "lacks cudart_static.lib"));
}

TEST_CASE_METHOD(Workstation, "the names of a toolkit's DLLs are read from the disk") {
  add_cuda({13, 0, 88});
  const std::string root = cuda_root("13.0");
  for (const char* file :
       {"include/cublas_api.h", "include/cufft.h", "include/nvrtc.h", "lib/x64/cublas.lib", "lib/x64/cufft.lib",
        "lib/x64/nvrtc.lib", "bin/x64/cublasLt64_13.dll", "bin/x64/cublas64_13.dll", "bin/x64/cufft64_12.dll",
        "bin/x64/cufftw64_12.dll", "bin/x64/nvrtc64_130_0.alt.dll", "bin/x64/nvrtc64_130_0.dll"}) {
    add_file(root + "/" + file);
  }
  CHECK(map_to(kit_with("cublas,cufft,nvrtc").libraries, [](const Library& one) { return one.dll.name(); }) ==
        Strings{"cublas64_13.dll", "cufft64_12.dll", "nvrtc64_130_0.dll"});

  remove(root + "/bin/x64/cufft64_12.dll");
  const Finding cause = kit_with("cufft").findings.at(0);
  CHECK(code_of(cause) == "library-missing");
  CHECK(cause.evidence == "looked for cufft.h with cufft.lib and its DLL");
}

TEST_CASE_METHOD(Workstation, "of the sets that cuDNN's installer keeps, a kit gets the one for its CUDA") {
  for (const Version& version : {Version{12, 9, 86}, Version{13, 0, 88}}) add_cuda(version);
  Path root = windows("D:/CUDNN/v9.18");
  SECTION("in the default directory") {
    root = windows("C:/Program Files/NVIDIA/CUDNN/v9.18");
  }
  SECTION("by its variable") {
    set("CUDNN_PATH", root.native_text());
  }
  SECTION("searched for") {
    search = {root.parent()};
  }
  add_cudnn_set(root, "12.9");
  CHECK(codes_of(kit_with("cudnn", "13.0").findings) == Strings{"library-cuda-mismatch"});
  add_cudnn_set(root, "13.1", "x64");
  CHECK(kit_with("cudnn", "12.9").libraries.at(0).dll == root / "bin/12.9/cudnn64_9.dll");
  const Library for_13 = kit_with("cudnn", "13.0").libraries.at(0);
  CHECK(for_13.dll == root / "bin/13.1/x64/cudnn64_9.dll");
  CHECK(for_13.file == root / "lib/13.1/x64/cudnn.lib");
  CHECK(for_13.include_dir == root / "include/13.1");
}

TEST_CASE_METHOD(Workstation, "TensorRT has its major version in its files' names, and its DLL in lib or bin") {
  add_cuda({13, 0, 88});
  CHECK(codes_of(kit_with("tensorrt").findings) == Strings{"tensorrt-missing"});
  const Path root = windows("C:/TensorRT-10.14.1.48");
  add_file((root / "include/NvInferVersion.h").text(), "#define NV_TENSORRT_MAJOR 10\r\n");
  for (const char* name : {"nvinfer_10.lib", "nvinfer_lean_10.lib"}) add_file((root / "lib" / name).text());
  for (const char* dir : {"lib", "bin"}) {
    const Path dll = root / dir / "nvinfer_10.dll";
    add_file(dll.text());
    const Library library = kit_with("tensorrt").libraries.at(0);
    CHECK(library.file == root / "lib/nvinfer_10.lib");
    CHECK(library.dll == dll);
    remove(dll.text());
  }
}

}  // namespace kitprobe
