#include "probe/proof/identity.h"

#include "tests/unit/machine.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

// What a faithful build with CUDA 12.4 and GCC 12 leaves behind. Each test spoils one part of it.
struct Build : Debian {
  Build() {
    add_toolkit("/opt/cuda", cuda_12_4());
    add_toolkit("/opt/other", cuda_13_0());
    add_gcc("/usr/bin/{}-11", {.major = 11});
    add_cudnn("/opt/cuda", 9, 12);
    wanted = {.cuda = cuda("12.4"), .compiler = compiler("gcc@12"), .architectures = parse_architectures("90")};
    kit = best_kit(wanted);
    evidence.variables = {{"CMAKE_C_COMPILER", {"/usr/bin/gcc"}},
                          {"CMAKE_CXX_COMPILER", {"/usr/bin/g++"}},
                          {"CMAKE_CUDA_COMPILER", {"/opt/cuda/bin/nvcc"}},
                          {"CMAKE_GENERATOR", {"Ninja"}},
                          {"CUDAToolkit_INCLUDE_DIRS", {"/opt/cuda/include"}}};
    evidence.headers = {posix("/opt/cuda/include/cuda_runtime.h")};
    evidence.linked = {posix("/opt/cuda/lib64/libcudart_static.a")};
    evidence.trace = default_backend().read_trace(host.files, trace);
    observed["cxx-compiler"] = observed["cuda-host-compiler"] = "gcc " + kit.compiler.facts.value().version.text();
  }

  void change_trace(std::string_view from, std::string_view to) {
    evidence.trace = default_backend().read_trace(host.files, replace_all(trace, from, to));
  }
  Strings faults(bool is_prescribed = true) const {
    return codes_of(check_identity(host, kit, is_prescribed, evidence, observed));
  }
  Strings unmet() const { return codes_of(unmet_by_build(wanted, built_with(evidence, observed))); }

  std::string trace =
      "#$ _HERE_=/opt/cuda/bin\n#$ PATH=/opt/cuda/nvvm/bin:/opt/cuda/bin:/usr/bin\n"
      "#$ \"/usr/bin\"/g++ -E -x c++ checks.cu\n"
      "#$ fatbinary \"--image3=kind=elf,sm=90,file=a\" \"--image3=kind=ptx,sm=90,file=b\"\n";
  Requirements wanted;
  Kit kit;
  BuildRecord evidence;
  Variables observed{{"cxx-library", "libstdc++ 12"},
                     {"cuda-host-library", "libstdc++ 12"},
                     {"cxx-standard", "201703"},
                     {"cuda-standard", "201703"},
                     {"nvcc", "12.4.131"},
                     {"cuda-headers", "12040"},
                     {"cuda-runtime", "12040"}};
};

const Strings mismatch{"identity-mismatch"};

}  // namespace

TEST_CASE("a build by the kit's own tools passes, under whichever of their names") {
  const Build build;
  CHECK(build.faults().empty());
  CHECK(build.unmet().empty());
}

TEST_CASE("a build that shows nothing of some part does not pass") {
  Build build;
  const BuildRecord whole = build.evidence;
  const Variables all = build.observed;
  for (const auto& [key, value] : all) {
    CAPTURE(key);
    build.observed.erase(key);
    CHECK(build.faults().empty() == (key == "cxx-standard"));  // a requirement, and no part of the kit's identity
    build.observed = all;
  }
  for (const auto& [name, value] : whole.variables) {
    CAPTURE(name);
    build.evidence.variables.erase(name);
    CHECK(build.faults().empty() == (name == "CMAKE_GENERATOR"));
    build.evidence = whole;
  }
  for (const auto list : {&BuildRecord::headers, &BuildRecord::linked}) {
    (build.evidence.*list).clear();
    CHECK_FALSE(build.faults(false).empty());
    build.evidence = whole;
  }
  build.evidence.trace = {};
  CHECK_FALSE(build.faults(false).empty());
}

TEST_CASE("any part of another toolkit fails the identity, in a hand-written preset too") {
  Build build;
  Strings expected = mismatch;
  SECTION("nvcc") {
    build.evidence.variables["CMAKE_CUDA_COMPILER"] = {"/opt/other/bin/nvcc"};
  }
  SECTION("the nvcc behind a wrapper") {
    build.change_trace("_HERE_=/opt/cuda", "_HERE_=/opt/other");
  }
  SECTION("a program that nvcc ran") {
    build.change_trace("/opt/cuda/nvvm", "/opt/other/nvvm");
  }
  SECTION("a second runtime") {
    build.evidence.linked.emplace_back("/opt/other/lib64/libcudart_static.a");
  }
  SECTION("the runtime that was loaded") {
    build.observed["cuda-runtime"] = "13000";
  }
  SECTION("what find_package found") {
    build.evidence.variables["CUDAToolkit_INCLUDE_DIRS"] = {"/opt/other/include"};
  }
  SECTION("a header") {
    build.evidence.headers.emplace_back("/opt/other/include/cuda_runtime_api.h");
    expected = {"header-version-mismatch"};
  }
  CHECK(build.faults() == expected);
  CHECK(build.faults(false) == expected);
}

TEST_CASE("a runtime that cannot give its version is judged by the file that was linked") {
  Build build;
  build.observed["cuda-runtime"] = "unknown";
  CHECK(build.faults().empty());
  build.evidence.linked = {posix("/opt/other/lib64/libcudart_static.a")};
  CHECK(build.faults() == mismatch);
}

TEST_CASE("CUB's cuda_runtime.cuh is not taken for a header of the runtime") {
  Build build;
  build.evidence.headers.emplace_back("/opt/cuda/include/cccl/cub/detail/launcher/cuda_runtime.cuh");
  CHECK(build.faults().empty());
}

TEST_CASE("CUDA and C++ sources must have had one compiler and one library") {
  for (const char* key : {"cuda-host-compiler", "cuda-host-library"}) {
    Build build;
    build.observed[key] = "another 11";
    CHECK(build.faults(false) == Strings{"host-compiler-mixed"});
  }
}

TEST_CASE("only a kit that was prescribed is held to its choices") {
  Build build;
  SECTION("the C compiler") {
    build.evidence.variables["CMAKE_C_COMPILER"] = {"/usr/bin/gcc-11"};
  }
  SECTION("nvcc's host compiler") {
    build.change_trace("/g++ ", "/g++-11 ");
  }
  SECTION("the architectures") {
    build.change_trace("elf,sm=90", "elf,sm=80");
  }
  SECTION("the standard") {
    build.observed["cuda-standard"] = "201402";
  }
  CHECK(build.faults() == mismatch);
  CHECK(build.faults(false).empty());
}

TEST_CASE("a library must be loaded from the file that was linked, and be built for the toolkit") {
  Build build;
  build.wanted.libraries = parse_library_needs("cudnn");
  build.kit = build.best_kit(build.wanted);
  CHECK(build.faults() == Strings{"cudnn-version-mix"});
  build.observed["cudnn-file"] = build.kit.libraries.at(0).file.text();
  CHECK(build.faults().empty());
  build.observed["cudnn-built-for"] = "13";
  CHECK(build.faults() == Strings{"library-cuda-mismatch"});
}

TEST_CASE("requirements are held against what the build really did") {
  Build build;
  SECTION("the standard") {
    build.wanted.standard = 20;
    build.observed["cxx-standard"] = "202002";
  }
  SECTION("PTX in place of machine code") {
    build.change_trace("kind=elf", "kind=ptx");
  }
  SECTION("a general architecture in place of an exact one") {
    build.wanted.architectures = parse_architectures("90a");
  }
  SECTION("the generator") {
    build.wanted.generator = Generator::make;
  }
  CHECK(build.unmet() == Strings{"requirement-unmet"});
}

TEST_CASE("a draft's date counts as the standard that it led to") {
  const auto standard_at = [](const char* date) { return observed_standard({{"date", date}}, "date"); };
  CHECK(map_to(std::array{"", "201402", "201703", "201709", "202002", "202100"}, standard_at) ==
        std::vector{14, 14, 17, 20, 20, 23});
}

}  // namespace kitprobe
