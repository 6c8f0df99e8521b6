// Each case is a small project with one of the patterns that real projects have.
#include "probe/config/infer.h"

#include "tests/unit/fake_host.h"
#include "tests/unit/testing.h"
#include "toolchains/backends/backend.h"

namespace kitprobe {
namespace {

// Each need as its flag, with a question mark in front of one that is not certain.
Strings needs_of(const std::string& text, const Variables& given = {}, const Backend& backend = default_backend()) {
  FakeHost fake;
  fake.add_file("CMakeLists.txt", text);
  return map_to(infer_needs(fake.host, fake.host.working_dir, given, backend),
                [](const Need& need) { return (need.is_certain ? "" : "? ") + replace_all(need.flag(), "'", ""); });
}

std::string if_then_cuda(const std::string& condition) {
  return "\nif(" + condition + ")\nenable_language(CUDA)\nadd_library(kernels a.cu)\nendif()\n";
}

// A project that always has CUDA, with these lines before its target.
Strings needs_with(const std::string& lines, const Variables& given = {}) {
  return needs_of("project(p CXX CUDA)\n" + lines + "\nadd_library(kernels a.cu)\n", given);
}

TEST_CASE("A project that takes all from the preset needs nothing") {
  CHECK(needs_with("").empty());
  CHECK(needs_with("if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\nset(CMAKE_CUDA_ARCHITECTURES 70)\nendif()").empty());
  CHECK(needs_of("project(p CXX)\nadd_library(a a.cpp)").empty());
  CHECK(needs_of("option(USE_CUDA \"\" ON)" + if_then_cuda("USE_CUDA")).empty());
}

TEST_CASE("The switch is the option that brings CUDA in") {
  CHECK(needs_of("option(P_CUDA \"\" OFF)" + if_then_cuda("P_CUDA")) == Strings{"-D P_CUDA=ON"});
  CHECK(needs_of("set(WITH_GPU OFF CACHE BOOL \"\")" + if_then_cuda("WITH_GPU")) == Strings{"-D WITH_GPU=ON"});
  CHECK(needs_of(if_then_cuda("ENABLE_CUDA")) == Strings{"-D ENABLE_CUDA=ON"});
  CHECK(needs_of("option(USE_CUDA_LTO \"\")\noption(USE_GPU \"OpenCL\")\noption(USE_CUDA \"\")" +
                 if_then_cuda("USE_CUDA")) == Strings{"-D USE_CUDA=ON"});
  CHECK(needs_of("cmake_dependent_option(P_CUDA \"\" OFF \"NOT APPLE;UNIX\" OFF)" + if_then_cuda("P_CUDA")) ==
        Strings{"-D P_CUDA=ON"});
}

TEST_CASE("A HIP kit gets the project's HIP switch and its list of AMD's architectures") {
  const Backend& hip = *backend_with_id("hip-amd");
  const std::string both = R"(option(P_CUDA "" OFF)
option(P_HIP "" OFF)
set(P_AMD_ARCH gfx906 CACHE STRING "")
if(P_CUDA)
  enable_language(CUDA)
  add_library(kernels a.cu)
elseif(P_HIP)
  set(CMAKE_HIP_ARCHITECTURES ${P_AMD_ARCH})
  enable_language(HIP)
  add_library(kernels a.hip)
endif())";
  CHECK(needs_of(both, {}, hip) == Strings{"-D P_HIP=ON", "-D P_AMD_ARCH=${arch}"});
  CHECK(needs_of(both) == Strings{"-D P_CUDA=ON"});
  CHECK(needs_of(R"(set(P_GPU NONE CACHE STRING "")
set_property(CACHE P_GPU PROPERTY STRINGS NONE CUDA HIP)
if(P_GPU STREQUAL HIP)
  find_package(hip 5.5 REQUIRED)
endif())",
                 {}, hip) == Strings{"-D P_GPU=HIP"});
}

TEST_CASE("A switch is found behind the project's own functions") {
  CHECK(needs_of(R"(function(device name)
                      set(Lib_ENABLE_${name} OFF CACHE BOOL "")
                      set(LIB_${name} ${Lib_ENABLE_${name}} PARENT_SCOPE)
                    endfunction()
                    foreach(name OPENMP CUDA HIP)
                      device(${name})
                    endforeach())" +
                 if_then_cuda("LIB_CUDA")) == Strings{"-D Lib_ENABLE_CUDA=ON"});
}

TEST_CASE("A switch can be a choice, or an option and then a choice") {
  const std::string choice =
      "set(BACKEND none CACHE STRING \"\")\nset_property(CACHE BACKEND PROPERTY STRINGS none cuda hip)";
  CHECK(needs_of(choice + if_then_cuda("BACKEND STREQUAL cuda")) == Strings{"-D BACKEND=cuda"});
  CHECK(needs_of("option(PKG_GPU \"\")\nif(PKG_GPU)\n" + choice + if_then_cuda("BACKEND STREQUAL cuda") + "endif()") ==
        Strings{"-D PKG_GPU=ON", "-D BACKEND=cuda"});
}

TEST_CASE("A switch whose effect cannot be seen is only suggested") {
  CHECK(needs_of("option(P_CUDA \"\")\ninclude(${CMAKE_BINARY_DIR}/downloaded.cmake)") == Strings{"? -D P_CUDA=ON"});
}

TEST_CASE("No need goes against what was given") {
  const std::string project = "option(P_CUDA \"\")\noption(OLD_CUDA \"\")" + if_then_cuda("P_CUDA OR OLD_CUDA");
  CHECK(needs_of(project, {{"P_CUDA", "OFF"}}).empty());
  CHECK(needs_of(project, {{"P_CUDA", "ON"}}).empty());
  CHECK(needs_with("set(P_ARCHS 70 CACHE STRING \"\")\nset(CMAKE_CUDA_ARCHITECTURES ${P_ARCHS})", {{"P_ARCHS", "75"}})
            .empty());
}

TEST_CASE("The project's own architecture variable gets the spelling that works") {
  CHECK(needs_with("set(P_ARCHS \"70;80\" CACHE STRING \"\")\nset(CMAKE_CUDA_ARCHITECTURES ${P_ARCHS})") ==
        Strings{"-D P_ARCHS=${arch}"});
  CHECK(needs_with(R"(if(NOT GPU_SM)
                        execute_process(COMMAND detect OUTPUT_VARIABLE GPU_SM)
                      endif()
                      string(REPLACE "," ";" CMAKE_CUDA_ARCHITECTURES ${GPU_SM}))") ==
        Strings{"-D GPU_SM=${arch_comma}"});
  CHECK(needs_with(R"(set(GPU_ARCH sm_50 CACHE STRING "")
                      set(CMAKE_CUDA_ARCHITECTURES OFF)
                      set(CMAKE_CUDA_FLAGS "-arch=${GPU_ARCH}"))") == Strings{"-D GPU_ARCH=${arch_sm_single}"});
  CHECK(needs_of(R"(find_package(CUDA REQUIRED)
                    set(ARCH_LIST Auto CACHE STRING "CUDA architectures")
                    cuda_select_nvcc_arch_flags(flags ${ARCH_LIST})
                    list(APPEND CUDA_NVCC_FLAGS ${flags})
                    cuda_add_library(kernels a.cu))") ==
        Strings{"-D ARCH_LIST=${arch_dotted}", "--arch 75-real,80-real,90"});
}

TEST_CASE("An architecture variable is found in a target's property, and beside variables that do nothing") {
  CHECK(needs_of(R"(project(p CUDA)
                    set(CPU_ARCH native CACHE STRING "")
                    set(CUDA_ARCH_NOTE "" CACHE STRING "")
                    set(NVCC_ARCHS 70 75 CACHE STRING "")
                    add_library(kernels a.cu)
                    set_property(TARGET kernels PROPERTY CUDA_ARCHITECTURES ${NVCC_ARCHS}))") ==
        Strings{"-D NVCC_ARCHS=${arch}"});
}

TEST_CASE("A project may have a switch for each architecture") {
  const std::string switches = "option(Lib_ARCH_AMPERE80 \"\")\noption(Lib_ARCH_ADA89 \"\")";
  CHECK(needs_with(switches) == Strings{"-D Lib_ARCH_${arch_name_single}=ON"});
  CHECK(needs_with(switches, {{"Lib_ARCH_AMPERE80", "ON"}}).empty());
}

TEST_CASE("A list of architectures that cannot be changed is one for the kit to follow") {
  CHECK(needs_with("set(CMAKE_CUDA_ARCHITECTURES 70-real 75)") == Strings{"--arch 70-real,75"});
  CHECK(needs_with("set(CMAKE_CUDA_ARCHITECTURES 75 80 89 90)") == Strings{"--arch 75,80,89,90"});
  CHECK(needs_with(R"(set(CMAKE_CUDA_ARCHITECTURES 75)
                      if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)
                        list(APPEND CMAKE_CUDA_ARCHITECTURES 60)
                      endif())") == Strings{"? --arch 75"});
}

TEST_CASE("A project that does arithmetic on architectures gets plain numbers") {
  CHECK(needs_with(R"cmake(foreach(arch ${CMAKE_CUDA_ARCHITECTURES})
                             math(EXPR number "${arch} + 0")
                             list(APPEND numbers ${number})
                           endforeach()
                           set(CMAKE_CUDA_ARCHITECTURES ${numbers}))cmake") == Strings{"--arch 75,80,90,100,120"});
}

TEST_CASE("Versions come from find_package and from the project's own errors, and only the tightest is kept") {
  CHECK(needs_with("find_package(CUDAToolkit 11.8)\nfind_package(CUDAToolkit 12.9 REQUIRED)") ==
        Strings{"--cuda >=12.9"});
  CHECK(needs_with(R"(if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
                        message(FATAL_ERROR "")
                      endif()
                      if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 10.1)
                        message(FATAL_ERROR "")
                      elseif(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
                        if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 15)
                          message(FATAL_ERROR "")
                        endif()
                      endif())") == Strings{"--cuda <13", "--compiler gcc@>=10.1", "--compiler clang@>=15"});
  CHECK(needs_with("option(P_FP8 \"\")\nif(P_FP8)\nfind_package(CUDAToolkit 12.8)\nendif()").empty());
}

TEST_CASE("Libraries count where they are linked") {
  CHECK(needs_with("link_libraries(CUDA::cudart CUDA::cublasLt_static -lnvidia-ml cuda m)") ==
        Strings{"--with cublas", "--with nvml", "--with cuda_driver"});
  CHECK(needs_with("find_package(CUDA)\nlink_libraries(${CUDA_CUFFT_LIBRARIES})") == Strings{"--with cufft"});
  CHECK(needs_with("find_library(profiler NAMES cupti)\nlink_libraries(${profiler})") == Strings{"--with cupti"});
  CHECK(needs_with("find_package(X)\nif(X_FOUND)\nlink_libraries(CUDA::cufft)\nendif()") == Strings{"? --with cufft"});
  CHECK(needs_with("if(WIN32)\nlink_libraries(CUDA::cufft)\nendif()").empty());
  CHECK(needs_with("find_package(CUDNN REQUIRED)") == Strings{"? --with cudnn"});
}

TEST_CASE("The standard is that of the CUDA sources") {
  CHECK(needs_with("set(CMAKE_CXX_STANDARD 20)") == Strings{"--std 20"});
  CHECK(needs_with("set(CMAKE_CXX_STANDARD 23)\nset(CMAKE_CUDA_STANDARD 20)") == Strings{"--std 20"});
  CHECK(needs_with("target_compile_features(x PUBLIC cxx_std_17 cxx_std_20)") == Strings{"--std 20"});
  CHECK(needs_with("set(CMAKE_CXX_STANDARD 14)").empty());
}

TEST_CASE("A need has its file and line") {
  FakeHost fake;
  fake.add_file("CMakeLists.txt", "include(cmake/options.cmake)" + if_then_cuda("P_CUDA"));
  fake.add_file("cmake/options.cmake", "# Options\n\noption(P_CUDA \"\" OFF)");
  const Needs needs = infer_needs(fake.host, fake.host.working_dir, {}, default_backend());
  REQUIRE(needs.size() == 1);
  CHECK(needs[0].place_in(fake.host.working_dir) == "cmake/options.cmake:3");
}

}  // namespace
}  // namespace kitprobe
