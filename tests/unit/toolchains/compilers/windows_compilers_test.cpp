#include "tests/unit/testing.h"
#include "tests/unit/windows_machine.h"
#include "toolchains/base/format.h"
#include "toolchains/kits/settings.h"

namespace kitprobe {
namespace {

struct Desktop : Windows {
  Desktop() {
    add_cmake("C:/Windows/cmake.exe", "3.31.6");
    add_ninja("C:/Windows/ninja.exe");
  }

  // Its cc1plus does not start without the DLLs in bin, and says nothing then.
  void add_mingw(const std::string& prefix, const std::string& target = "x86_64-w64-mingw32") {
    const auto driver = [=](const Command& command) {
      if (!has(command.environment.paths("PATH"), windows(prefix + "/bin"))) return Outcome{.status = 1};
      return Outcome{.out = "#define __GNUC__ 14\r\n#define __GLIBCXX__ 20240801\r\n#define _GLIBCXX_RELEASE 14\r\n",
                     .err = fmt::format("Target: {}\r\n {}/bin/../lib/cc1plus.exe -E -quiet -v\r\n", target, prefix)};
    };
    for (const char* name : {"g++", "gcc", "c++"}) add_program(fmt::format("{}/bin/{}.exe", prefix, name), driver);
  }

  void add_llvm(const std::string& version) {
    for (const std::string name : {"clang-cl", "clang++", "clang"}) {
      add_program("C:/Program Files/LLVM/bin/" + name + ".exe",
                  prints("clang version " + version + "\r\nTarget: x86_64-pc-windows-msvc\r\n"));
    }
  }

  Strings names(const Requirements& wanted = {}) const { return map_to(kits(wanted), &Kit::name); }
};

}  // namespace

TEST_CASE_METHOD(Desktop, "MSVC comes before clang-cl and MinGW, unless CXX or a pin names one") {
  add_studio(community_2022());
  add_llvm("19.1.5");
  add_mingw("C:/Strawberry/c");
  set("PATH", R"(C:\Strawberry\c\bin;C:\Windows)");
  CHECK(names() == Strings{"cpu-msvc14.44", "cpu-gcc14", "cpu-clang-cl19"});
  CHECK(scan().problems().empty());
  CHECK(best_kit({.compiler = compiler("clang-cl@19")}).name == "cpu-clang-cl19");
  CHECK(best_kit({.compiler = compiler(R"(C:\Strawberry\c\bin\GCC.exe)")}).name == "cpu-gcc14");
  set("CXX", "g++");
  CHECK(best_kit().name == "cpu-gcc14");
}

TEST_CASE_METHOD(Desktop, "MSYS2's MinGW is found off PATH, and its kit puts its DLLs there") {
  set("SystemDrive", "C:");
  add_mingw("C:/msys64/ucrt64");
  const Kit kit = best_kit();
  CHECK(kit.findings.empty());
  CHECK(kit.compiler.facts.value().compiler_proper == windows("C:/msys64/ucrt64/lib/cc1plus.exe"));
  CHECK(kit_environment(kit).back().value == R"(C:\msys64\ucrt64\bin)");
}

TEST_CASE_METHOD(Desktop, "a GCC for Cygwin or for 32 bits is no compiler of this machine") {
  add_mingw("C:/cygwin64", "x86_64-pc-cygwin");
  add_mingw("C:/mingw32", "i686-w64-mingw32");
  set("PATH", R"(C:\cygwin64\bin;C:\mingw32\bin)");
  CHECK(scan().compilers.empty());
}

TEST_CASE_METHOD(Desktop, "clang-cl takes the best toolset whose library accepts it") {
  add_llvm("18.1.8");
  const Requirements wanted{.compiler = compiler("clang-cl")};
  CHECK(contains(why_no_kit(wanted).at(0).fix, "Workload.VCTools"));
  add_studio(community_2022());
  CHECK(contains(why_no_kit(wanted).at(0).message, "needs clang 19.0.0"));
  add_studio(build_tools_2019());
  CHECK(best_kit(wanted).compiler.msvc()->toolset.version == Version{14, 29, 30133});
  add_llvm("19.1.5");
  CHECK(best_kit(wanted).compiler.msvc()->toolset.version == Version{14, 44, 35207});
}

TEST_CASE_METHOD(Desktop, "neither goes with a toolkit, nor with Visual Studio's generator") {
  add_cuda({13, 0, 88});
  add_mingw("C:/mingw64");
  set("PATH", R"(C:\mingw64\bin;C:\Windows)");
  CHECK(codes_of(why_no_kit()) == Strings{"compiler-missing"});
  CHECK(contains(why_no_kit({.compiler = compiler("gcc")}).at(0).fix, "--cuda none"));

  add_studio(community_2022());
  add_llvm("19.1.5");
  CHECK(codes_of(why_no_kit({.compiler = compiler("clang-cl")})) == Strings{"mingw-host-compiler"});
  CHECK(codes_of(why_no_kit(
            {.cuda = cuda("none"), .compiler = compiler("clang-cl"), .generator = Generator::visual_studio})) ==
        Strings{"generator-missing"});
}

}  // namespace kitprobe
