#include "tests/unit/machine.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

struct WithCuda : Debian {
  WithCuda() { add_toolkit("/opt/cuda-12.4", cuda_12_4()); }

  Strings names(const Requirements& wanted = {}) const { return map_to(kits(wanted), &Kit::name); }
  Strings objections(const Requirements& wanted = {}) const { return codes_of(best_kit(wanted).findings); }
  std::string fingerprint() const { return fingerprint_of(host.files, host.environment, best_kit()); }
};

TEST_CASE_METHOD(WithCuda, "A compiler past the toolkit's limit is rejected, and the fix names one that would do") {
  add_gcc("/opt/gcc-13/bin/{}", {13});
  add_gcc("/opt/gcc-14/bin/{}", {14});
  add_clang("/opt/clang-17", {17, 12});
  add_clang("/opt/clang-18", {18, 12});
  CHECK(objections({.compiler = compiler("gcc@13")}).empty());
  CHECK(objections({.compiler = compiler("clang@17")}).empty());
  for (const char* pin : {"gcc@14", "clang@18"}) {
    const Findings causes = why_no_kit({.compiler = compiler(pin)});
    REQUIRE(codes_of(causes) == Strings{"host-compiler-too-new"});
    CHECK(contains(causes[0].fix, "installed at /usr/bin/g++-12: `kitprobe setup --compiler gcc@12`"));
    CHECK(exit_status(causes) == Exit::unmet);
  }
}

TEST_CASE_METHOD(WithCuda, "Where a header states no limit, the build is left to decide") {
  add_file("/opt/cuda-12.4/include/crt/host_config.h", "#pragma once\n");
  add_gcc("/opt/gcc/bin/{}", {99});
  CHECK(objections({.compiler = compiler("gcc@99")}).empty());
}

TEST_CASE_METHOD(WithCuda, "A compiler's C and C++ libraries can reject a pair") {
  add_clang("/opt/llvm", {.major = 16, .uses_libcxx = true});
  add_gcc("/opt/trixie/bin/{}", {.major = 13, .glibc_minor = 41});
  CHECK(codes_of(why_no_kit({.compiler = compiler("clang")})) == Strings{"host-library-unsupported"});
  CHECK(codes_of(why_no_kit({.compiler = compiler("gcc@13")})) == Strings{"glibc-math-clash"});
  add_toolkit("/opt/cuda-13.0", cuda_13_0());
  CHECK(objections({.compiler = compiler("gcc@13")}).empty());
}

TEST_CASE_METHOD(WithCuda, "The standard must be known to the toolkit, the compiler and CMake") {
  add_gcc("/opt/gcc-8/bin/{}", {8});
  CHECK(objections({.standard = 20}) == Strings{"cmake-too-old"});
  CHECK(objections({.cuda = cuda("none"), .standard = 20}).empty());
  add_cmake("/opt/cmake/bin/cmake", "4.4.0");
  CHECK(best_kit({.standard = 20}).cmake.path == posix("/opt/cmake/bin/cmake"));
  CHECK(objections({.standard = 23}) == Strings{"standard-too-new"});
  CHECK(objections({.compiler = compiler("gcc@8"), .standard = 20}) == Strings{"host-compiler-too-old"});
}

TEST_CASE_METHOD(WithCuda, "Toolkits rank by hints, then PATH, then the newest") {
  add_toolkit("/opt/cuda-12.9", cuda_12_9());
  add_toolkit("/opt/cuda-13.0", cuda_13_0());
  CHECK(names() == Strings{"cuda13.0-gcc12", "cuda12.9-gcc12", "cuda12.4-gcc12"});
  set("PATH", "/opt/cuda-12.4/bin:/usr/bin");
  CHECK(names() == Strings{"cuda12.4-gcc12", "cuda13.0-gcc12", "cuda12.9-gcc12"});
  set("CUDA_HOME", "/opt/cuda-12.9");
  CHECK(names() == Strings{"cuda12.9-gcc12", "cuda12.4-gcc12", "cuda13.0-gcc12"});
}

TEST_CASE_METHOD(WithCuda, "A hint only ranks, and a pin beats it") {
  add_gcc("/opt/gcc-15/bin/{}", {15});
  add_toolkit("/opt/cuda-13.0", cuda_13_0());
  set("CXX", "/opt/gcc-15/bin/g++");
  set("CUDA_HOME", "/opt/cuda-12.4");
  CHECK(names() == Strings{"cuda12.4-gcc12", "cuda13.0-gcc15", "cuda13.0-gcc12", "cuda12.4-gcc15"});
  CHECK(best_kit({.cuda = cuda(">=13"), .compiler = compiler("gcc@12")}).name == "cuda13.0-gcc12");
}

TEST_CASE_METHOD(WithCuda, "Kits with a caveat come after those without, and rejected ones last") {
  add_gcc("/opt/gcc-7/bin/{}", {7});
  add_gcc("/opt/gcc-8/bin/{}", {8});
  add_gcc("/opt/gcc-15/bin/{}", {15});
  add_clang("/opt/clang", {17, 15});
  add_program("/opt/broken/bin/g++", ends(Ending::signalled, 11));
  set("PATH", "/opt/broken/bin:/opt/gcc-15/bin:/opt/gcc-7/bin:/opt/clang/bin:/usr/bin");
  CHECK(names() == Strings{"cuda12.4-gcc12", "cuda12.4-gcc8", "cuda12.4-gcc7", "cuda12.4-clang17", "cuda12.4-gcc15",
                           "cuda12.4-unknown"});
  CHECK(map_to(kits(), &Kit::is_rejected) == std::vector{false, false, false, false, true, true});
  CHECK(objections({.compiler = compiler("gcc@7")}) == Strings{"filesystem-missing"});
}

TEST_CASE_METHOD(WithCuda, "Equal names get suffixes that do not depend on the order") {
  add_toolkit("/opt/twin", cuda_12_4());
  const Strings first = names();
  set("CUDA_HOME", "/opt/twin");
  CHECK(first.at(0) != first.at(1));
  CHECK(names() == Strings{first[1], first[0]});
}

TEST_CASE_METHOD(WithCuda, "A pin that matches nothing rejects every kit, and says what there is") {
  for (const char* pin : {"11.8", "/opt/nowhere"}) {
    CHECK(best_kit({.cuda = cuda(pin)}).is_rejected());
    const Findings causes = why_no_kit({.cuda = cuda(pin)});
    REQUIRE(codes_of(causes) == Strings{"requirement-unmet"});
    CHECK(causes[0].evidence == "found CUDA 12.4");
  }
  CHECK(why_no_kit({.compiler = compiler("clang")}).at(0).evidence == "found GCC 12.2.0");
}

TEST_CASE_METHOD(WithCuda, "A pinned install that is broken is the cause, and nothing takes its place") {
  add_toolkit("/opt/cuda-13.0", cuda_13_0());
  remove("/opt/cuda-13.0/bin/ptxas");
  CHECK(best_kit({.cuda = cuda("13")}).is_rejected());
  CHECK(codes_of(why_no_kit({.cuda = cuda("13")})) == Strings{"toolkit-incomplete"});
}

TEST_CASE_METHOD(WithCuda, "The cause of having no kit is that of a kit that was asked for and whose tools work") {
  add_toolkit("/opt/cuda-13.0", cuda_13_0());
  add_cudnn("/opt/cuda-13.0/targets/x86_64-linux", 9, 13);
  add_cudnn("/opt/cuda-12.4/targets/x86_64-linux", 8, 12);
  CHECK(contains(why_no_kit({.cuda = cuda("12.4"), .libraries = parse_library_needs("cudnn>=9")}).at(0).message,
                 "cudnn 8.1.0"));

  remove("/opt/cuda-13.0/bin/ptxas");
  CHECK(codes_of(why_no_kit({.architectures = parse_architectures("100,120")})) ==
        Strings{"arch-too-new", "arch-too-new"});
}

TEST_CASE_METHOD(Debian, "A CPU kit is made on request, or where there is no toolkit and nothing asks for one") {
  CHECK(best_kit().name == "cpu-gcc12");
  CHECK(codes_of(why_no_kit({.gpu = GpuMode::require})) == Strings{"toolkit-missing"});
  CHECK(why_no_kit({.cuda = cuda(">=12.4")}).at(0).message ==
        "No CUDA toolkit was found, and the requirements ask for >=12.4.");
  CHECK(kits({.architectures = parse_architectures("90")}).empty());
  CHECK(kits({.libraries = parse_library_needs("cublas")}).empty());

  add_program("/opt/cuda/bin/nvcc", ends(Ending::timed_out));
  CHECK(best_kit().is_rejected());
  CHECK(codes_of(why_no_kit()) == Strings{"tool-broken"});
  CHECK_FALSE(best_kit({.cuda = cuda("none")}).is_rejected());
}

TEST_CASE_METHOD(Machine, "An empty machine is told what it lacks") {
  CHECK(codes_of(why_no_kit()) == Strings{"compiler-missing", "cmake-missing"});
  add_gcc("/usr/bin/{}", {12});
  CHECK(codes_of(why_no_kit()) == Strings{"generator-missing", "cmake-missing"});
  add_cmake("/usr/bin/cmake3", "3.19.4");
  add_make("/usr/bin/gmake");
  CHECK(codes_of(why_no_kit()) == Strings{"cmake-too-old"});
}

TEST_CASE_METHOD(WithCuda, "The CMake on PATH is taken while it will do, and a pinned one is used or refused") {
  add_cmake("/opt/new/bin/cmake", "4.4.0");
  add_cmake("/opt/old/bin/cmake", "3.19.4");
  add_program("/opt/bad/bin/cmake", prints("Segmentation fault"));
  CHECK(best_kit().cmake.is_default);
  CHECK(best_kit({}, {{3, 28}, "The project"}).cmake.version == Version{4, 4});
  CHECK(objections({.cmake = CmakePin{.path = posix("/opt/old/bin/cmake")}}) == Strings{"cmake-too-old"});
  CHECK(objections({.cmake = CmakePin{.path = posix("/opt/bad/bin/cmake")}}) == Strings{"tool-broken"});
  CHECK(objections({.cmake = CmakePin{.path = posix("/opt/no/bin/cmake")}}) == Strings{"cmake-missing"});
}

TEST_CASE_METHOD(WithCuda, "CMake 4 is passed over for a project that it would refuse") {
  add_cmake("/opt/new/bin/cmake", "4.4.0");
  set("PATH", "/opt/new/bin:/usr/bin");
  CHECK(best_kit({}, {.predates_3_5 = true}).cmake.path == posix("/usr/bin/cmake"));
  remove("/usr/bin/cmake");
  CHECK(codes_of(best_kit({}, {.predates_3_5 = true}).findings) == Strings{"cmake-too-new"});
}

TEST_CASE_METHOD(Debian, "Family architectures came to CMake 3 and to CMake 4 apart") {
  add_toolkit("/opt/cuda", cuda_13_0());
  const auto takes_them = [&](const std::string& version) {
    add_cmake("/usr/bin/cmake", version);
    return !best_kit({.architectures = parse_architectures("100f")}).is_rejected();
  };
  CHECK(map_to(Strings{"3.31.7", "3.31.8", "4.0.1", "4.0.2"}, takes_them) == std::vector{false, true, false, true});
}

TEST_CASE_METHOD(WithCuda, "A wheel's script stands for the CMake that it starts") {
  const std::string real = "/venv/lib/python3.12/site-packages/cmake/data/bin/cmake";
  add_cmake(real, "4.4.0");
  add_script("/venv/bin/cmake", "import sys\nfrom cmake import cmake\nsys.exit(cmake())");
  set("PATH", "/venv/bin:/usr/bin");
  CHECK(best_kit().cmake.path == posix(real));
  CHECK(best_kit().cmake.is_default);
}

TEST_CASE_METHOD(WithCuda, "Ninja is preferred, Make stands in, and a pinned generator is used or refused") {
  add_make("/usr/bin/make");
  CHECK(best_kit().generator == Generator::ninja);
  add_program("/usr/bin/ninja", ends(Ending::signalled, 4));
  CHECK(best_kit().build_program.path == posix("/usr/bin/make"));
  CHECK(objections({.generator = Generator::ninja_multi_config}) == Strings{"generator-missing"});
}

TEST_CASE_METHOD(WithCuda, "The default toolkit's directories are foreign to every other") {
  add_toolkit("/usr/local/cuda-13.0", cuda_13_0());
  add_link("/usr/local/cuda", "cuda-13.0");
  CHECK(best_kit({.cuda = cuda("13")}).foreign_dirs.empty());
  CHECK(has(best_kit({.cuda = cuda("12.4")}).foreign_dirs, posix("/usr/local/cuda/lib64")));
}

TEST_CASE_METHOD(WithCuda, "A system directory that is a link into one toolkit is foreign to every other") {
  add_toolkit("/opt/cuda-13.0", cuda_13_0());
  add_link("/usr/local/lib64", "/opt/cuda-13.0/lib64");
  CHECK(best_kit({.cuda = cuda("13")}).foreign_dirs.empty());
  CHECK(best_kit({.cuda = cuda("12.4")}).foreign_dirs == Paths{posix("/usr/local/lib64")});
}

TEST_CASE_METHOD(WithCuda, "The id follows a kit's choices, and not its CMake or the files' dates") {
  const std::string id = id_of(best_kit());
  CHECK(id.size() == 8);
  CHECK(id_of(best_kit({.architectures = parse_architectures("90")})) != id);
  CHECK(id_of(best_kit({.standard = 20})) != id);
  add_cmake("/usr/bin/cmake", "4.4.0");
  add_toolkit("/opt/cuda-12.4", cuda_12_4());
  CHECK(id_of(best_kit()) == id);
}

TEST_CASE_METHOD(WithCuda, "The fingerprint changes with each tool and variable that decides the build") {
  for (const char* tool : {"/opt/cuda-12.4/bin/ptxas", "/opt/cuda-12.4/nvvm/bin/cicc", "/usr/libexec/gcc/12/cc1plus"}) {
    const std::string earlier = fingerprint();
    add_program(tool);
    CHECK(fingerprint() != earlier);
  }
  for (const char* variable : {"CXXFLAGS", "NVCC_APPEND_FLAGS", "CPATH", "LD_LIBRARY_PATH", "CUDAARCHS"}) {
    const std::string earlier = fingerprint();
    set(variable, "x");
    CHECK(fingerprint() != earlier);
  }
  const std::string earlier = fingerprint();
  set("TERM", "dumb");
  set("CUDA_VISIBLE_DEVICES", "1");
  CHECK(fingerprint() == earlier);
}

}  // namespace
}  // namespace kitprobe
