// The lines are those of clang 15, 19 and 22, without the flags that are not read.

#include "toolchains/backends/clang_driver.h"

#include "tests/unit/fake_host.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

TEST_CASE_METHOD(FakeHost, "clang's trace tells its toolkit, its helpers and the code that it embedded") {
  const std::string common = R"(Found CUDA installation: /my cuda, version 12.4
Found HIP installation: /usr, version 5.2.21153
 "/usr/lib/llvm-19/bin/clang" -cc1 -triple nvptx64-nvidia-cuda -fcuda-is-device -target-cpu sm_80 -ffast-math -x cuda a.cu
 "/my cuda/bin/ptxas" -m64 -O3 --gpu-name sm_80 --output-file /tmp/a.o /tmp/a.s
 "/usr/lib/llvm-19/bin/clang" -cc1 -triple x86_64-pc-linux-gnu -ffp-contract=off -x cuda a.cu
 "/my cuda/bin/fatbinary" -64 --create /tmp/a.fatbin )";
  for (const char* images :
       {"--image=profile=sm_80,file=/a=1.o --image=profile=sm_90,file=b.o --image=profile=compute_90,file=b.s",
        "--image3=kind=elf,sm=80,file=a.o --image3=kind=elf,sm=90,file=b.o --image3=kind=ptx,sm=90,file=b.s"}) {
    const CompilerTrace trace = read_clang_trace(host.files, common + images);
    CHECK(trace.toolkit.text() == "/my cuda");
    CHECK(trace.helpers.at("ptxas").text() == "/my cuda/bin/ptxas");
    CHECK(text_of(trace.architectures, ",") == "80-real,90");
    CHECK(trace.float_flags == Strings{"-ffast-math"});
  }
}

TEST_CASE_METHOD(FakeHost, "For AMD it tells each architecture with its features") {
  const CompilerTrace trace = read_clang_trace(host.files, R"(Found CUDA installation: /usr/local/cuda-13.0, version
Found HIP installation: /opt/rocm, version 3.5.0
 "/llvm/bin/clang" -cc1 -fcuda-is-device -mlink-builtin-bitcode /bitcode/ocml.bc -target-cpu gfx1030 -x hip a.cu
 "/llvm/bin/clang" -cc1 -fcuda-is-device -target-cpu gfx90a -target-feature -xnack -target-feature +sramecc -x hip a.cu
)");
  CHECK(trace.toolkit.text() == "/opt/rocm");
  CHECK(trace.helpers.at("ocml.bc").text() == "/bitcode/ocml.bc");
  CHECK(text_of(trace.architectures, ",") == "gfx90a:sramecc+:xnack-,gfx1030");
}

TEST_CASE("clang's flags name architectures, unless they leave them to clang") {
  const auto named = [](std::string_view flags) {
    return text_of(architectures_in_clang_flags(shell_words(flags)), ",");
  };
  CHECK(named("--cuda-gpu-arch=sm_80 --no-cuda-include-ptx=sm_80 --cuda-gpu-arch=sm_90") == "80-real,90");
  CHECK(named("--offload-arch=gfx1030,gfx90a -march=native") == "gfx90a,gfx1030");
  CHECK(named("--offload-arch=gfx90a --offload-arch=native").empty());
}

}  // namespace
}  // namespace kitprobe
