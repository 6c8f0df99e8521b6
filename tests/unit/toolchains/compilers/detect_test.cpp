#include "tests/unit/machine.h"
#include "tests/unit/testing.h"
#include "toolchains/compilers/gnu_driver.h"

namespace kitprobe {
namespace {

Compiler only_compiler(const Machine& machine) {
  const std::vector<Compiler> compilers = machine.scan().compilers;
  REQUIRE(compilers.size() == 1);
  return compilers[0];
}

Strings labels_of(const Machine& machine) {
  return map_to(machine.scan().compilers, &Compiler::label);
}

// The one compiler that matches a pin.
Compiler pinned(const Machine& machine, std::string_view pin) {
  std::vector<Kit> kits = machine.kits({.compiler = machine.compiler(pin)});
  std::erase_if(kits, std::mem_fn(&Kit::is_rejected));
  REQUIRE(kits.size() == 1);
  return kits[0].compiler;
}

struct WithCcache : Debian {
  WithCcache() {
    add_gcc("/usr/bin/{}-11", {11});
    add_program("/usr/bin/ccache");
    for (const std::string name : {"g++", "gcc", "g++-11", "clang++"}) {
      add_link("/usr/lib/ccache/" + name, "../../bin/ccache");
    }
  }
};

TEST_CASE_METHOD(Debian, "A GCC with many names is asked once, and kept under the one with its version") {
  set("PATH", "/usr/bin:/bin");
  const Compiler gcc = only_compiler(*this);
  CHECK(gcc.label() == "GCC 12.2.0");
  CHECK(gcc.cxx == posix("/usr/bin/g++-12"));
  CHECK(gcc.cc == posix("/usr/bin/gcc-12"));
  CHECK(gcc.facts.value().compiler_proper == posix("/usr/libexec/gcc/12/cc1plus"));
  CHECK(gcc.facts.value().glibc == Version{2, 36});
  CHECK(std::ranges::count_if(commands(), [](const Command& one) { return has(one.arguments, "-dM"); }) == 1);
}

TEST_CASE("Only the names of C++ drivers are taken for compilers") {
  for (const char* name : {"g++", "c++", "g++-12", "g++10", "clang++-16.0", "x86_64-conda-linux-gnu-c++"}) {
    CAPTURE(name);
    CHECK(is_cxx_driver_name(name));
  }
  for (const char* name : {"c++filt", "mpic++", "nvc++", "afl-g++", "cudafe++", "x86_64-w64-mingw32-g++",
                           "x86_64-linux-android-clang++", "x86_64-conda-linux-gnu-clang++.cfg"}) {
    CAPTURE(name);
    CHECK_FALSE(is_cxx_driver_name(name));
  }
  CHECK(c_driver_names("clang++-16") == Strings{"clang-16"});
}

TEST_CASE_METHOD(Debian, "Toolsets, conda and LLVM's directories are searched, and cross compilers left out") {
  add_gcc("/opt/rh/gcc-toolset-13/root/usr/bin/{}", {13});
  add_gcc("/opt/rh/devtoolset-8/root/usr/bin/{}", {8});
  add_gcc("/data/env/bin/x86_64-conda-linux-gnu-{}", {15});
  add_gcc("/usr/bin/aarch64-linux-gnu-{}-14", {14});
  add_clang("/usr/lib/llvm-16", {16, 12});
  set("CONDA_PREFIX", "/data/env");
  CHECK(labels_of(*this) == Strings{"GCC 12.2.0", "GCC 15.2.0", "GCC 13.2.0", "GCC 8.2.0", "clang 16.0.0"});
  CHECK(scan().problems().empty());
}

TEST_CASE_METHOD(Machine, "Copies of one driver are one compiler, and two installs of one version are two") {
  add_gcc("/opt/a/bin/x86_64-conda-linux-gnu-{}", {8});
  add_gcc("/opt/a/bin/x86_64-conda_cos6-linux-gnu-{}", {8});
  CHECK(only_compiler(*this).cxx == posix("/opt/a/bin/x86_64-conda-linux-gnu-g++"));
  add_gcc("/opt/b/bin/{}", {8});
  CHECK(labels_of(*this) == Strings{"GCC 8.2.0", "GCC 8.2.0"});
}

TEST_CASE_METHOD(Machine, "What std::filesystem needs follows the standard library, and not the compiler") {
  const auto need_of = [&](const CompilerBuild& build) {
    add_clang("/usr", build);
    const CompilerFacts facts = only_compiler(*this).facts.value();
    return std::string(name_of(facts.filesystem())) + " " + facts.filesystem_library();
  };
  CHECK(need_of({16, 7}) == "missing stdc++fs");
  CHECK(need_of({16, 8}) == "stdc++fs stdc++fs");
  CHECK(need_of({8, 9}) == "builtin ");
  CHECK(need_of({8, 8, true}) == "c++fs c++fs");
  CHECK(need_of({17, 17, true}) == "builtin ");
  CHECK(only_compiler(*this).facts.value().library_release == 17);
}

TEST_CASE_METHOD(WithCcache, "ccache's links are seen through, and ccache is kept as the launcher") {
  CHECK(scan().compilers.at(0).launcher.empty());
  set("PATH", "/usr/lib/ccache:/usr/bin");
  const std::vector<Compiler> compilers = scan().compilers;
  CHECK(map_to(compilers, &Compiler::cxx) == Paths{posix("/usr/bin/g++-12"), posix("/usr/bin/g++-11")});
  CHECK(compilers.at(0).launcher == posix("/usr/bin/ccache"));
}

TEST_CASE_METHOD(WithCcache, "A pin on a ccache link means the compiler behind that link, and no other") {
  for (const char* path : {"/usr/bin", "/usr/lib/ccache:/usr/bin"}) {
    set("PATH", path);
    CHECK(pinned(*this, "/usr/lib/ccache/g++-11").label() == "GCC 11.2.0");
    CHECK(pinned(*this, "/usr/lib/ccache/g++").label() == "GCC 12.2.0");
    CHECK(pinned(*this, "/usr/lib/ccache/gcc").launcher == posix("/usr/bin/ccache"));
    CHECK(codes_of(why_no_kit({.compiler = compiler("/usr/lib/ccache/clang++")})) == Strings{"requirement-unmet"});
  }
}

TEST_CASE_METHOD(WithCcache, "CXX may hold a launcher and flags, and puts its compiler first") {
  set("CXX", "ccache g++-11 -O2");
  const Compiler first = scan().compilers.at(0);
  CHECK(first.cxx == posix("/usr/bin/g++-11"));
  CHECK(first.launcher == posix("/usr/bin/ccache"));
}

TEST_CASE_METHOD(Debian, "A wrapper that changes nothing is the compiler that it runs") {
  add_script("/usr/local/bin/g++", "# a comment\nexec /usr/bin/g++-12 \"$@\"");
  add_script("/opt/site/bin/g++", "log \"$@\"\nexec /usr/bin/g++-12 \"$@\"", forwarding_to("/usr/bin/g++-12"));
  const Compiler gcc = only_compiler(*this);
  CHECK(gcc.cxx == posix("/usr/bin/g++-12"));
  CHECK(gcc.answers_to(host.files, posix("/usr/local/bin/g++")));

  const Compiler wrapper = pinned(*this, "/opt/site/bin/g++");
  CHECK(wrapper.cxx == posix("/opt/site/bin/g++"));
  CHECK(wrapper.cc == posix("/usr/bin/gcc-12"));
}

TEST_CASE_METHOD(Debian, "Links to a script that acts by its name are as many compilers as it runs") {
  add_gcc("/hidden/bin/{}-9", {9});
  add_gcc("/hidden/bin/{}-10", {10});
  add_script("/opt/site/dispatch", R"(exec /hidden/bin/${0##*/} "$@")", [this](const Command& command) {
    return forwarding_to("/hidden/bin/" + command.program.name())(command);
  });
  for (const std::string name : {"g++-9", "gcc-9", "g++-10", "gcc-10"})
    add_link("/opt/site/bin/" + name, "../dispatch");
  CHECK(labels_of(*this) == Strings{"GCC 12.2.0", "GCC 10.2.0", "GCC 9.2.0"});
  CHECK(pinned(*this, "/opt/site/bin/g++-9").cc == posix("/opt/site/bin/gcc-9"));
}

TEST_CASE_METHOD(Debian, "Wrappers and links that lead in a circle, and relative entries of PATH, give nothing") {
  add_script("/usr/bin/g++-5", R"(exec /usr/bin/g++-6 "$@")");
  add_script("/usr/bin/g++-6", R"(exec /usr/bin/g++-5 "$@")");
  add_link("/usr/bin/g++-7", "g++-7");
  add_gcc("/home/me/project/bin/{}", {9});
  set("PATH", "bin:/usr/bin");
  CHECK(labels_of(*this) == Strings{"GCC 12.2.0"});
}

TEST_CASE_METHOD(Debian, "Where c++ is clang and gcc stands beside it, the two are never mixed") {
  add_clang("/usr/lib/llvm-16", {16, 12});
  add_link("/usr/bin/c++", "../lib/llvm-16/bin/clang++");
  CHECK(pinned(*this, "/usr/bin/c++").cc == posix("/usr/lib/llvm-16/bin/clang"));
  CHECK(pinned(*this, "/usr/bin/gcc").label() == "GCC 12.2.0");
  CHECK(pinned(*this, "/usr/bin/cc").label() == "GCC 12.2.0");
}

TEST_CASE_METHOD(Debian, "Where g++ and gcc are of different versions, each keeps its own twin") {
  add_gcc("/usr/bin/{}-11", {11});
  add_link("/usr/bin/g++", "g++-11");
  CHECK(pinned(*this, "/usr/bin/g++").cc == posix("/usr/bin/gcc-11"));
  CHECK(pinned(*this, "/usr/bin/gcc").cxx == posix("/usr/bin/x86_64-linux-gnu-g++-12"));
}

TEST_CASE_METHOD(Debian, "A compiler that hangs, crashes or prints nonsense is an unusable entry beside the rest") {
  for (const Behaviour& fault : {ends(Ending::timed_out), ends(Ending::signalled, 6), prints("\xff\xfe"),
                                 ends(Ending::exited, 1, "fatal error: cstddef: No such file or directory")}) {
    add_program("/usr/bin/g++-99", fault);
    const Inventory inventory = scan();
    CHECK(map_to(inventory.compilers, &Compiler::usable) == std::vector{true, false});
    CHECK(codes_of(inventory.problems()) == Strings{"tool-broken"});
  }
  CHECK(contains(scan().problems().at(0).evidence, "cstddef: No such file"));
}

TEST_CASE_METHOD(Machine, "A C++ compiler with no C compiler is unusable") {
  add_gcc("/usr/bin/{}", {12});
  remove("/usr/bin/gcc");
  CHECK(code_of(only_compiler(*this).problem) == "tool-broken");
}

TEST_CASE_METHOD(Debian, "A second scan runs nothing until a tool, or a file behind it, changes") {
  add_toolkit("/opt/cuda", cuda_12_4());
  const auto runs_in_a_scan = [&] {
    const std::size_t earlier = commands().size();
    scan();
    return commands().size() - earlier;
  };
  CHECK(runs_in_a_scan() > 0);
  CHECK(runs_in_a_scan() == 0);
  add_program("/usr/libexec/gcc/12/cc1plus");
  CHECK(runs_in_a_scan() == 1);
  add_toolkit("/opt/cuda", cuda_12_9());
  CHECK(scan().toolkits.at(0).label() == "CUDA 12.9");
}

TEST_CASE_METHOD(Machine, "What a script or a failing tool said is never remembered") {
  add_script("/usr/bin/shim", "choose", prints("one"));
  add_program("/usr/bin/flaky", ends(Ending::timed_out));
  for (const char* program : {"/usr/bin/shim", "/usr/bin/shim", "/usr/bin/flaky", "/usr/bin/flaky"}) {
    query_tool(host, {.program = posix(program)});
  }
  CHECK(commands().size() == 4);
}

TEST_CASE_METHOD(Debian, "A tool is asked in the C locale, under the deadline, without the variables that mislead") {
  set("LC_ALL", "de_DE.UTF-8");
  set("CPATH", "/elsewhere");
  host.deadline = Seconds(3);
  query_tool(host, identity_query(host.files, posix("/usr/bin/g++")));
  const Command command = commands().at(0);
  CHECK(command.environment.get("LC_ALL") == "C");
  CHECK_FALSE(command.environment.find("CPATH"));
  CHECK(command.deadline == Seconds(3));
}

}  // namespace
}  // namespace kitprobe
