#include "tests/unit/machine.h"
#include "tests/unit/testing.h"
#include "toolchains/backends/nvidia/nvidia.h"

namespace kitprobe {
namespace {

using namespace nvidia;

Toolkit only_toolkit(const Machine& machine) {
  const std::vector<Toolkit> toolkits = machine.scan().toolkits;
  REQUIRE(toolkits.size() == 1);
  return toolkits[0];
}

Paths roots_of(const Machine& machine) {
  return map_to(machine.scan().toolkits, &Toolkit::root);
}

TEST_CASE_METHOD(Debian, "NVIDIA's toolkit is one entry, however many names lead to it") {
  add_toolkit("/usr/local/cuda-12.4", cuda_12_4());
  add_link("/usr/local/cuda", "cuda-12.4");
  add_script("/usr/bin/nvcc", R"(exec /usr/local/cuda/bin/nvcc "$@")");
  set("CUDA_HOME", "/usr/local/cuda");

  const Toolkit toolkit = only_toolkit(*this);
  REQUIRE(toolkit.usable());
  CHECK(toolkit.version() == Version{12, 4, 131});
  CHECK(toolkit.compiler == posix("/usr/local/cuda-12.4/bin/nvcc"));
  CHECK(toolkit.library_dir == posix("/usr/local/cuda-12.4/targets/x86_64-linux/lib"));
  CHECK(toolkit.finds_own_libraries);
  CHECK(toolkit.provenance.found_by == Strings{"CUDA_HOME", "PATH", "system", "/usr/local"});
}

TEST_CASE_METHOD(Debian, "A toolkit's limits come from its own headers and help") {
  add_toolkit("/opt/cuda", {{14, 1, 5}, 18, 25, "150 150a 90"});
  const Toolkit toolkit = only_toolkit(*this);
  CHECK(toolkit.limits.newest_gcc == 18);
  CHECK(toolkit.limits.newest_clang == 25);
  CHECK(text_of(toolkit.facts.value().architectures, " ") == "90 150 150a");
  CHECK(toolkit.facts.value().standards == std::vector{11, 14, 17, 20});
}

TEST_CASE_METHOD(Debian, "A conda toolkit is run from its prefix, and not through the link under targets") {
  add_toolkit("/data/env", cuda_12_4(), Layout::conda);
  add_file("/home/me/.conda/environments.txt", "/data/dead\n\n/data/env\n");
  set("CUDA_PATH", "/data/env/targets/x86_64-linux");

  const Toolkit toolkit = only_toolkit(*this);
  CHECK(toolkit.usable());
  CHECK(toolkit.compiler == posix("/data/env/bin/nvcc"));
  CHECK(toolkit.home() == posix("/data/env/targets/x86_64-linux"));
  CHECK(toolkit.provenance.found_by == Strings{"CUDA_PATH", "conda"});
}

TEST_CASE_METHOD(Debian, "Debian's scattered toolkit is rooted at /usr and run through its script") {
  add_toolkit("/usr", cuda_12_4(), Layout::debian);
  const Toolkit toolkit = only_toolkit(*this);
  CHECK(toolkit.usable());
  CHECK(toolkit.is_in_system_dirs());
  CHECK(toolkit.compiler == posix("/usr/bin/nvcc"));
  CHECK(toolkit.real_compiler == posix("/usr/lib/nvidia-cuda-toolkit/bin/nvcc"));
  CHECK(toolkit.library_dir == posix("/usr/lib/x86_64-linux-gnu"));
}

TEST_CASE_METHOD(Debian, "A wheel's toolkit is found from its environment, with the libraries that its nvcc misses") {
  const std::string wheels = "/data/venv/lib/python3.12/site-packages/nvidia";
  add_toolkit(wheels + "/cu13", cuda_13_0(), Layout::wheel);
  add_program(wheels + "/cuda_nvcc/bin/ptxas");  // all that CUDA 12's wheel has
  add_program("/data/venv/bin/python");
  set("VIRTUAL_ENV", "/data/venv");

  const Toolkit toolkit = only_toolkit(*this);
  CHECK(toolkit.usable());
  CHECK(toolkit.library_dir == posix(wheels + "/cu13/lib"));
  CHECK_FALSE(toolkit.finds_own_libraries);
}

TEST_CASE_METHOD(Debian, "The HPC SDK's launcher stands for the toolkit that it runs") {
  const std::string sdk = "/opt/nvidia/hpc_sdk/Linux_x86_64/25.7";
  add_toolkit(sdk + "/cuda/12.4", cuda_12_4());
  add_toolkit(sdk + "/cuda/12.9", cuda_12_9());
  add_program(sdk + "/compilers/bin/nvcc", forwarding_to(sdk + "/cuda/12.4/bin/nvcc"));
  set("PATH", sdk + "/compilers/bin:/usr/bin");
  CHECK(roots_of(*this) == Paths{posix(sdk + "/cuda/12.4"), posix(sdk + "/cuda/12.9")});

  const std::vector<Kit> pinned = kits({.cuda = cuda(sdk + "/compilers/bin/nvcc")});
  CHECK(map_to(pinned, &Kit::is_rejected) == std::vector{false, true});
  CHECK(pinned.at(0).name == "cuda12.4-gcc12");
}

TEST_CASE_METHOD(Debian, "Spack and module trees are searched without loading anything") {
  const Paths roots{posix("/sw/spack/opt/spack/linux-x86_64/cuda-13.0.0-abcdef"),
                    posix("/sw/spack/opt/spack/linux-rhel8-zen2/gcc-8.5.0/cuda-12.9.0-fedcba"),
                    posix("/apps/software/CUDA/12.4.0")};
  add_toolkit(roots[0].text(), cuda_13_0());
  add_toolkit(roots[1].text(), cuda_12_9());
  add_toolkit(roots[2].text(), cuda_12_4());
  CHECK(roots_of(*this).empty());
  set("SPACK_ROOT", "/sw/spack");
  set("MODULEPATH", "/apps/modules/all");
  CHECK(roots_of(*this) == roots);
}

TEST_CASE_METHOD(Debian, "A search directory is a prefix, or a directory of prefixes") {
  add_toolkit("/data/größe 1/cuda", cuda_12_4());
  add_toolkit("/data/other", cuda_13_0());
  search = {posix("/data/größe 1")};
  set("KITPROBE_SEARCH_PATH", "../../../data/other");
  CHECK(roots_of(*this) == Paths{posix("/data/other"), posix("/data/größe 1/cuda")});
}

TEST_CASE_METHOD(Debian, "A hint may hold flags, or a directory with a dash in its name") {
  add_toolkit("/data/CUDA - old", cuda_12_4());
  add_toolkit("/data/new", cuda_13_0());
  set("CUDACXX", "/data/new/bin/nvcc -O2");
  set("CUDA_HOME", "/data/CUDA - old");
  CHECK(roots_of(*this) == Paths{posix("/data/new"), posix("/data/CUDA - old")});
}

TEST_CASE_METHOD(Debian, "A toolkit answers to its root, its home, its bin directory and its nvcc") {
  add_toolkit("/opt/cuda", cuda_12_4());
  const Toolkit toolkit = only_toolkit(*this);
  for (const Path& path : {toolkit.root, toolkit.home(), toolkit.root / "bin", toolkit.compiler}) {
    CAPTURE(path);
    CHECK(nvidia::is_named_by(host, toolkit, path));
  }
  CHECK_FALSE(nvidia::is_named_by(host, toolkit, posix("/opt")));
}

TEST_CASE_METHOD(Debian, "A toolkit that lacks a part is unusable, even where PATH has that part") {
  for (const std::string part : {"bin/ptxas", "nvvm/bin/cicc", "lib64/libcudart_static.a", "include/cuda_runtime.h",
                                 "include/crt/host_config.h"}) {
    add_toolkit("/opt/cuda", cuda_12_4());
    add_program("/usr/bin/" + posix(part).name());
    remove("/opt/cuda/" + part);
    const Toolkit toolkit = only_toolkit(*this);
    REQUIRE(code_of(toolkit.problem) == "toolkit-incomplete");
    CHECK(contains(toolkit.problem->message, posix(part).name()));
  }
}

TEST_CASE_METHOD(Debian, "A toolkit with the headers of another version is unusable") {
  add_toolkit("/opt/cuda", cuda_12_4());
  add_file("/opt/cuda/include/cuda_runtime_api.h", "#define CUDART_VERSION 13000\n");
  CHECK(code_of(only_toolkit(*this).problem) == "header-version-mismatch");
}

TEST_CASE_METHOD(Debian, "An nvcc that hangs, crashes, floods or prints nonsense hides no other toolkit") {
  add_toolkit("/opt/good", cuda_12_4());
  add_toolkit("/opt/bad", cuda_13_0());
  const std::map<std::string, Behaviour> faults{{"did not finish in time", ends(Ending::timed_out)},
                                                {"killed by signal 11", ends(Ending::signalled, 11)},
                                                {"more than its limit", ends(Ending::flooded)},
                                                {"lorem ipsum", prints("lorem ipsum")}};
  for (const auto& [evidence, behaviour] : faults) {
    add_program("/opt/bad/bin/nvcc", behaviour);
    const Inventory inventory = scan();
    CHECK(map_to(inventory.toolkits, &Toolkit::usable) == std::vector{false, true});
    REQUIRE(codes_of(inventory.problems()) == Strings{"tool-broken"});
    CHECK(contains(inventory.problems()[0].evidence, evidence));
  }
}

TEST_CASE_METHOD(Machine, "With no host compiler to run nvcc with, the usual layout is read") {
  add_toolkit("/opt/cuda", cuda_12_4());
  const Toolkit toolkit = only_toolkit(*this);
  CHECK(toolkit.usable());
  CHECK(toolkit.include_dir == posix("/opt/cuda/targets/x86_64-linux/include"));
}

TEST_CASE_METHOD(Debian, "On a host that runs nothing, the headers give a toolkit's version") {
  add_toolkit("/opt/cuda", cuda_12_4());
  runs_nothing = true;
  CHECK(only_toolkit(*this).version() == Version{12, 4});
  CHECK(only_toolkit(*this).usable());
  CHECK(only_toolkit(*this).facts.value().architectures.empty());
}

TEST_CASE_METHOD(Debian, "nvcc's trace tells which programs it ran and which code it embedded") {
  add_toolkit("/opt/cuda", cuda_12_4());
  remove("/opt/cuda/bin/ptxas");
  add_program("/usr/bin/ptxas");
  CompilerTrace trace = nvidia::read_trace(host.files, R"(noise
#$ CICC_PATH=/opt/cuda/nvvm/bin
#$ PATH=/opt/cuda/bin:/usr/bin
#$ "/usr/bin"/g++-12 -D__CUDA_ARCH__=900 -E -x c++  -m64 "a.cu"
#$ fatbinary -64 "--image3=kind=elf,sm=80,file=a" "--image3=kind=elf,sm=90a,file=b" "--image3=kind=ptx,sm=90a,file=c"
)");
  CHECK(trace.helpers["cicc"] == posix("/opt/cuda/nvvm/bin/cicc"));
  CHECK(trace.helpers["ptxas"] == posix("/usr/bin/ptxas"));
  CHECK(trace.host_compiler == posix("/usr/bin/g++-12"));
  CHECK(text_of(trace.architectures, ";") == "80-real;90a");
}

}  // namespace
}  // namespace kitprobe
