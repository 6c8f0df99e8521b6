#include "presets/json.h"
#include "probe/proof/causes.h"
#include "probe/proof/identity.h"
#include "tests/unit/testing.h"
#include "tests/unit/windows_machine.h"
#include "toolchains/model/advice.h"

namespace kitprobe {
namespace {

// What a faithful build with CUDA 13.0 and MSVC 14.44 leaves behind. Each test spoils one part of it.
struct BuildByMsvc : Windows {
  BuildByMsvc() {
    add_studio(community_2022({"14.44.35207", "14.38.33130"}));
    add_cuda("C:/CUDA 13", {13, 0, 88});
    add_cuda("C:/CUDA 11", {11, 7, 99});
    kit = best_kit({.cuda = cuda("C:/CUDA 13"), .architectures = parse_architectures("90")});
    const std::string cl = kit.compiler.cxx.text();
    variables = "MSVC=1\r\nCMAKE_C_COMPILER=" + cl + "\r\nCMAKE_CXX_COMPILER=" + cl +
                "\r\nCMAKE_CUDA_COMPILER=C:/CUDA 13/bin/nvcc.exe\r\nCUDAToolkit_INCLUDE_DIRS=C:/CUDA 13/include\r\n";
    add_file("C:/slot/build/checks.obj.d", "checks.obj : ../checks.cu \\\r\n C:/CUDA\\ 13/include/cuda_runtime.h\r\n");
  }

  BuildRecord evidence() {
    add_file("C:/slot/build/evidence.txt", variables);
    return read_build_record(host, windows("C:/slot/build"), {}, replace_all(log, "\n", "\r\n"));
  }
  Strings faults() { return codes_of(check_identity(host, kit, true, evidence(), observed)); }

  // As CMake's file API reports it. It leaves the toolkit's own directory out.
  void link_with(const std::string& fragment) {
    const std::string reply = "C:/slot/build/.cmake/api/v1/reply/";
    add_file(reply + "codemodel-v2-0.json", R"({"configurations": [{"targets": [{"jsonFile": "target-a.json"}]}]})");
    add_file(reply + "target-a.json", Json{{"link", {{"commandFragments", {{{"fragment", fragment}}}}}}}.dump());
    log = replace_all(log, "Searching", "");
    log = replace_all(log, ".lib", "");
  }

  void build_by_msbuild() {
    kit.generator = Generator::vs2022;
    variables += "CMAKE_GENERATOR=Visual Studio 17 2022\nCMAKE_VS_WINDOWS_TARGET_PLATFORM_VERSION=10.0.26100.0\n";
    remove("C:/slot/build/checks.obj.d");
    log = replace_all(std::string(before(log, "Searching")), "#$", "  #$");
    track("link.read.1.tlog", R"(C:\CUDA 13\LIB\X64\CUDART_STATIC.LIB)");
  }

  // MSBuild shortens a long target's name in that of the directory.
  void track(const std::string& name, const std::string& file) {
    add_file("C:/slot/build/cuda/cuda-checks.dir/Release/cuda-che.1B2C3D4E.tlog/" + name,
             std::string(utf16_mark) + utf16("^C:\\SLOT\\A.OBJ|C:\\SLOT\\B.OBJ\r\n" + file +
                                             "\r\nC:\\WINDOWS\\GLOBALIZATION\\SORTING\\SORTDEFAULT.NLS\r\n"));
  }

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

const Strings only_a_mismatch{"identity-mismatch"};

}  // namespace

TEST_CASE_METHOD(BuildByMsvc, "a build by the kit's own MSVC and toolkit passes") {
  CHECK(faults() == Strings());
}

TEST_CASE_METHOD(BuildByMsvc,
                 "the libraries that link.exe searched are read in any language, without the suite's own") {
  const std::string library = R"(C:\CUDA 13\lib\x64\cudart_static.lib)";
  for (const char* line : {"    Searching {}:", "    \"{}\" wird durchsucht:", "    Recherche en cours {} :",
                           "    正在搜索 {}:", "    {} を検索中:"}) {
    log = replace_all(line, "{}", library) + "\n    Searching C:\\slot\\build\\harness.lib:\n";
    CAPTURE(log);
    CHECK(evidence().linked == Paths{windows(library)});
  }
}

TEST_CASE_METHOD(BuildByMsvc, "the headers that Ninja saw cl read count with those of nvcc") {
  log += "    D:/SDK/stdio.h\nninja: done\n    D:/not/listed.h\n";
  CHECK(evidence().headers == Paths{windows("C:/CUDA 13/include/cuda_runtime.h"),
                                    windows("C:/CUDA 13/include/cuda_runtime_api.h"), windows("D:/SDK/stdio.h")});
}

TEST_CASE_METHOD(BuildByMsvc, "a C++ source that got another toolkit's header fails the identity under MSVC") {
  SECTION("by a relative path") {
    log = replace_all(log, "../../CUDA 13", "../../CUDA 11");
  }
  SECTION("by a whole one") {
    log = replace_all(log, "../../CUDA 13", "c:/cuda 11");
  }
  CHECK(faults() == Strings{"header-version-mismatch"});
}

TEST_CASE_METHOD(BuildByMsvc, "another toolkit's runtime or programs fail the identity under MSVC") {
  SECTION("a second runtime") {
    log += "Searching libraries\n    Searching C:\\CUDA 11\\LIB\\X64\\CUDART_STATIC.LIB:\n";
  }
  SECTION("no sign of a runtime") {
    log = replace_all(log, "cudart_static", "other");
  }
  SECTION("its cicc") {
    log = replace_all(log, R"(CICC_PATH=C:\CUDA 13)", R"(CICC_PATH=C:\CUDA 11)");
  }
  CHECK(faults() == only_a_mismatch);
}

TEST_CASE_METHOD(BuildByMsvc, "where the linker names no library, its command is followed to the file") {
  variables += "CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES=C:/CUDA 13/lib/x64\n";
  add_file("C:/other/cudart_static.lib");
  link_with("cudart_static.lib");
  set("LIB", "C:/other");
  CHECK(faults() == Strings());

  SECTION("a directory on the command line comes first") {
    link_with("cudart_static.lib -LIBPATH:C:/other");
  }
  SECTION("and so does one in LINK") {
    set("LINK", R"(/libpath:"C:\CUDA 11\lib\x64")");
  }
  CHECK(faults() == only_a_mismatch);
}

TEST_CASE_METHOD(BuildByMsvc, "under MSBuild the tracking logs give the headers and libraries") {
  build_by_msbuild();
  CHECK(faults() == Strings());
  track("CudaCompile.read.1u.tlog", R"(C:\CUDA 13\INCLUDE\CUDA_RUNTIME.H)");
  CHECK(evidence().headers == Paths{windows("C:/CUDA 13/include/cuda_runtime.h")});
  CHECK(faults() == Strings());

  SECTION("of another toolkit, for C++") {
    track("CL.read.1.tlog", R"(C:\CUDA 11\INCLUDE\CUDA_RUNTIME_API.H)");
    CHECK(faults() == Strings{"header-version-mismatch"});
  }
  SECTION("of another toolkit, for the linker") {
    track("link.read.1.tlog", R"(C:\CUDA 11\LIB\X64\CUDART_STATIC.LIB)");
    CHECK(faults() == only_a_mismatch);
  }
}

TEST_CASE_METHOD(BuildByMsvc, "fast math is read from cicc's line, which starts with two quotes") {
  log += R"(#$ ""%CICC_PATH%\cicc" --orig_src_file_name "a.cu" -ftz=1 -prec_div=0 -fast-math -o "C:/Temp/a.ptx"")";
  CHECK(evidence().trace.float_flags == Strings{"--use_fast_math", "-ftz=true", "-prec-div=false"});
}

TEST_CASE_METHOD(BuildByMsvc, "another Windows SDK fails the identity under MSBuild") {
  build_by_msbuild();
  variables = replace_all(variables, "10.0.26100.0", "10.0.19041.0");
  CHECK(faults() == only_a_mismatch);
}

TEST_CASE_METHOD(BuildByMsvc, "from CUDA 13 a program may report the runtime of the display driver") {
  observed["cuda-runtime"] = "13010";
  CHECK(faults() == Strings());
  CHECK_FALSE(best_kit({.cuda = cuda("C:/CUDA 11")}).toolkit.value().may_use_drivers_runtime);
}

TEST_CASE_METHOD(BuildByMsvc, "no fix on Windows speaks of what only Linux has") {
  add_file("C:/Windows/System32/nvcuda.dll");
  const GpuSurvey survey{.vendor = default_backend().vendor};
  const BuildRecord nothing;
  const CheckSurroundings surroundings{host, host.environment, survey, &kit, nothing};
  Findings all = check_identity(host, kit, true, nothing, {});
  for (int error = 1; error < 1000; ++error) all.push_back(cause_of({.runtime_error = error}, surroundings));
  for (const Status status : {Status::failed, Status::timeout, Status::crashed}) {
    all.push_back(cause_of({.check = {"load-cudnn", status}}, surroundings));
    all.push_back(cause_of({.check = {"saxpy", status}, .suspect = Suspect::hardware}, surroundings));
  }
  for (const CodeFacts& facts : all_codes()) {
    if (contains(facts.fix, "dmesg")) all.push_back(worded_for(host, {.fix = std::string(facts.fix)}));
  }
  const std::string fixes = join(map_to(all, &Finding::fix), "\n");
  for (const char* word : {"dmesg", "Xid", "LD_", "/dev/", "/etc/", "ldconfig", "CPATH"}) {
    CAPTURE(word);
    CHECK_FALSE(contains(fixes, word));
  }
  CHECK(code_of(cause_of({.runtime_error = 702}, surroundings)) == "display-watchdog");
}

TEST_CASE_METHOD(BuildByMsvc, "a build that fails in a directory beyond ASCII names that directory") {
  const Finding failure = general_finding(Code::build_failed, "");
  const Toolkit* toolkit = &kit.toolkit.value();
  CHECK(with_path_suspicion(failure, toolkit, windows("C:/Users/me")) == failure);
  CHECK(with_path_suspicion(failure, nullptr, windows("C:/Users/工具")) == failure);
  CHECK(contains(with_path_suspicion(failure, toolkit, windows("C:/Users/工具")).fix, "KITPROBE_CACHE_DIR"));
}

TEST_CASE_METHOD(BuildByMsvc, "another toolset fails the identity") {
  SECTION("named by CMake") {
    variables = replace_all(variables, "14.44.35207", "14.38.33130");
    CHECK(faults() == Strings{"identity-mismatch", "identity-mismatch"});
  }
  SECTION("seen in the programs") {
    observed["cxx-compiler"] = observed["cuda-host-compiler"] = "msvc 194435207";
    CHECK(faults() == only_a_mismatch);
  }
  SECTION("taken by nvcc alone") {
    observed["cuda-host-compiler"] = "msvc 193835211";
    CHECK(faults() == Strings{"host-compiler-mixed"});
  }
}

}  // namespace kitprobe
