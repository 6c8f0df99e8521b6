#include "probe/proof/identity.h"
#include "tests/unit/testing.h"
#include "tests/unit/windows_machine.h"

namespace kitprobe {
namespace {

// What a faithful build with CUDA 13.0 and MSVC 14.44 leaves behind. Each test spoils one part of it.
struct MsvcBuild : Windows {
  MsvcBuild() {
    add_studio(community_2022({"14.44.35207", "14.38.33130"}));
    add_cuda("C:/CUDA 13", {13, 0, 88});
    add_cuda("C:/CUDA 11", {11, 7, 99});
    kit = best_kit({.cuda = cuda("C:/CUDA 13"), .architectures = parse_architectures("90")});
    const std::string cl = kit.compiler.cxx.text();
    variables = "CMAKE_C_COMPILER=" + cl + "\r\nCMAKE_CXX_COMPILER=" + cl +
                "\r\nCMAKE_CUDA_COMPILER=C:/CUDA 13/bin/nvcc.exe\r\nCUDAToolkit_INCLUDE_DIRS=C:/CUDA 13/include\r\n";
    add_file("C:/slot/build/checks.obj.d", "checks.obj : ../checks.cu \\\r\n C:/CUDA\\ 13/include/cuda_runtime.h\r\n");
  }

  BuildRecord evidence() {
    add_file("C:/slot/build/evidence.txt", variables);
    return read_build_record(host.files, windows("C:/slot/build"), replace_all(log, "\n", "\r\n"));
  }
  Strings faults() { return codes_of(check_identity(host, kit, true, evidence(), observed)); }

  std::string log = R"(#$ _HERE_=C:\CUDA 13\bin
#$ CICC_PATH=C:\CUDA 13\bin/../nvvm/bin
#$ PATH=C:\CUDA 13\bin/../nvvm/bin;C:\CUDA 13\bin;C:\Windows
#$ fatbinary -64 "--image3=kind=elf,sm=90,file=C:\Temp\a" "--image3=kind=ptx,sm=90,file=C:\Temp\b"
Searching libraries
    Searching C:\CUDA 13\lib\x64\cudart_static.lib:
    Searching C:\slot\build\harness.lib:
Finished searching libraries
from_cxx.cpp.obj: #deps 2, deps mtime 7881234 (VALID)
    ../harness/harness.h
    ../../CUDA 13/include/cuda_runtime_api.h
)";
  std::string variables;
  Kit kit;
  Variables observed{{"cxx-compiler", "msvc 194435211"}, {"cuda-host-compiler", "msvc 194435211"},
                     {"cxx-library", "msvc 202503"},     {"cuda-host-library", "msvc 202503"},
                     {"cuda-standard", "201703"},        {"nvcc", "13.0.88"},
                     {"cuda-headers", "13000"},          {"cuda-runtime", "13000"}};
};

const Strings mismatch{"identity-mismatch"};

}  // namespace

TEST_CASE_METHOD(MsvcBuild, "a build by the kit's own MSVC and toolkit passes") {
  CHECK(faults() == Strings());
}

TEST_CASE_METHOD(MsvcBuild, "the libraries that link.exe searched are read in any language, without the suite's own") {
  const std::string library = R"(C:\CUDA 13\lib\x64\cudart_static.lib)";
  for (const char* line : {"    Searching {}:", "    \"{}\" wird durchsucht:", "    Recherche en cours {} :",
                           "    正在搜索 {}:", "    {} を検索中:"}) {
    log = replace_all(line, "{}", library) + "\n    Searching C:\\slot\\build\\harness.lib:\n";
    CAPTURE(log);
    CHECK(evidence().linked == Paths{windows(library)});
  }
}

TEST_CASE_METHOD(MsvcBuild, "the headers that Ninja saw cl read count with those of nvcc") {
  log += "    D:/SDK/stdio.h\nninja: done\n    D:/not/listed.h\n";
  CHECK(evidence().headers == Paths{windows("C:/CUDA 13/include/cuda_runtime.h"),
                                    windows("C:/CUDA 13/include/cuda_runtime_api.h"), windows("D:/SDK/stdio.h")});
}

TEST_CASE_METHOD(MsvcBuild, "a C++ source that got another toolkit's header fails the identity under MSVC") {
  SECTION("by a relative path") {
    log = replace_all(log, "../../CUDA 13", "../../CUDA 11");
  }
  SECTION("by a whole one") {
    log = replace_all(log, "../../CUDA 13", "c:/cuda 11");
  }
  CHECK(faults() == Strings{"header-version-mismatch"});
}

TEST_CASE_METHOD(MsvcBuild, "another toolkit's runtime or programs fail the identity under MSVC") {
  SECTION("a second runtime") {
    log += "Searching libraries\n    Searching C:\\CUDA 11\\LIB\\X64\\CUDART_STATIC.LIB:\n";
  }
  SECTION("no sign of a runtime") {
    log = replace_all(log, "cudart_static", "other");
  }
  SECTION("its cicc") {
    log = replace_all(log, R"(CICC_PATH=C:\CUDA 13)", R"(CICC_PATH=C:\CUDA 11)");
  }
  CHECK(faults() == mismatch);
}

TEST_CASE_METHOD(MsvcBuild, "another toolset fails the identity") {
  SECTION("named by CMake") {
    variables = replace_all(variables, "14.44.35207", "14.38.33130");
    CHECK(faults() == Strings{"identity-mismatch", "identity-mismatch"});
  }
  SECTION("seen in the programs") {
    observed["cxx-compiler"] = observed["cuda-host-compiler"] = "msvc 194435207";
    CHECK(faults() == mismatch);
  }
  SECTION("taken by nvcc alone") {
    observed["cuda-host-compiler"] = "msvc 193835211";
    CHECK(faults() == Strings{"host-compiler-mixed"});
  }
}

}  // namespace kitprobe
