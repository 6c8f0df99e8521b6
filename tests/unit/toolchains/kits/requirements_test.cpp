#include "tests/unit/machine.h"
#include "tests/unit/testing.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {
namespace {

TEST_CASE_METHOD(Debian, "A requirement is written back in a form that reads the same") {
  for (const std::string text : {"none", "12.4", ">=12.4,<13", "/opt/cuda"}) CHECK(cuda(text).text() == text);
  for (const std::string text : {"gcc", "gcc@8", "clang@>=14,<18", "msvc@14.44"}) CHECK(compiler(text).text() == text);
  CHECK(map_to(parse_library_needs("cuBLAS, cudnn>=9,<10,nccl@2.28?"), &LibraryNeed::text) ==
        Strings{"cublas", "cudnn>=9,<10", "nccl@2.28?"});
  CHECK(text_of(parse_architectures("9.0a; sm_80,80"), ",") == "80,90a");
  CHECK(parse_standard("c++20") == 20);
  CHECK(parse_generator_name("make") == Generator::make);
  CHECK(parse_gpu_mode("auto") == GpuMode::automatic);
}

// The spellings are those of git tags, pip, npm, `nvcc --version`, /usr/local, apt, Spack, conda and PyTorch's wheels.
TEST_CASE_METHOD(Debian, "A version is read as other tools spell it") {
  for (const char* text : {"v13.0", "V13.0", "13.0.x", "13.0.*", "cuda-13.0", "CUDA 13.0", "cuda13.0", "cuda@13.0",
                           "cuda-13-0", "cuda-toolkit-13-0", "cu130"}) {
    CAPTURE(text);
    CHECK(cuda(text).text() == "13.0");
  }
  for (const char* text : {"13.x", "13.X", "13.*", "13.x.x", "cu13", "cuda-13"}) CHECK(cuda(text).text() == "13");
  CHECK(cuda(">=12.4 <13.x").text() == ">=12.4,<13");
  CHECK(cuda("12.4+").text() == ">=12.4");
  CHECK(cuda("cuda>=12.4").text() == ">=12.4");
  CHECK(parse_cmake_pin(host, host.working_dir, "v3.25").text() == "3.25");
  CHECK(parse_standard("cxx_std_20") == 20);  // CMake's CMAKE_CXX_KNOWN_FEATURES
}

// The spellings are those of a kit's name, Debian's packages, Docker's images and `gcc --version`.
TEST_CASE_METHOD(Debian, "A compiler is read as other tools name it") {
  for (const char* text : {"gcc13", "gcc-13", "g++-13", "g++13", "gcc:13", "GCC 13", "gcc@13.x", "gcc@v13"}) {
    CAPTURE(text);
    CHECK(compiler(text).text() == "gcc@13");
  }
  CHECK(compiler("clang++-17").text() == "clang@17");
  CHECK(compiler("clang-cl19").text() == "clang-cl@19");
  CHECK(compiler("msvc14.44").text() == "msvc@14.44");
}

TEST_CASE_METHOD(Debian, "A name that is also a program or a directory is that one, and a path is never a version") {
  CHECK(compiler("gcc-12").path == posix("/usr/bin/gcc-12"));
  add_toolkit("/home/me/project/cuda-12.4", cuda_12_4());
  CHECK(cuda("cuda-12.4").path == posix("/home/me/project/cuda-12.4"));
  CHECK(cuda("cuda/12.4").path == posix("/home/me/project/cuda/12.4"));
}

// PyTorch's documentation of torch.utils.cpp_extension: only an entry with +PTX gets PTX.
TEST_CASE("A list of architectures is read as PyTorch means it") {
  for (const char* text : {"8.0;8.6+PTX", "8.0 8.6+ptx", "'8.0;8.6+PTX'"})
    CHECK(text_of(parse_architectures(text), ",") == "80-real,86");
  CHECK(text_of(parse_architectures("9.0a+PTX;compute_80"), ",") == "80-virtual,90a");
  CHECK(text_of(parse_architectures("8.0;sm86"), ",") == "80,86");
}

// The spellings are those of a CMake list, FindCUDAToolkit's targets, a link line and apt.
TEST_CASE("Libraries are read as CMake, a linker or a package manager names them") {
  const auto read = [](const char* list) { return join(map_to(parse_library_needs(list), &LibraryNeed::text), " "); };
  for (const char* list :
       {"cublas;cufft", "cublas cufft", "CUDA::cublas;CUDA::cufft", "-lcublas -lcufft", "libcublas,libcufft"})
    CHECK(read(list) == "cublas cufft");
  CHECK(read("libcudnn9;nccl 2.x ?") == "cudnn@9 nccl@2?");
  CHECK(read("cudnn >= 9, < 10; cublas") == "cudnn>=9,<10 cublas");
}

TEST_CASE_METHOD(Debian, "A bare program is looked for on PATH, and a relative one from the given directory") {
  CHECK(compiler("g++-12").path == posix("/usr/bin/g++-12"));
  CHECK(compiler("./g++-12").path == posix("/home/me/project/g++-12"));
  CHECK(cuda("../cuda").path == posix("/home/me/cuda"));
  CHECK(parse_program(host, posix("/elsewhere"), "cmake") == posix("/usr/bin/cmake"));
}

TEST_CASE_METHOD(Debian, "A value that cannot be read is a usage error") {
  const auto refuses = [](const Strings& texts, const std::function<void(std::string_view)>& parse) {
    for (const std::string& text : texts) {
      CAPTURE(text);
      CHECK(code_of(stop_of([&] { parse(text); })) == "usage");
    }
  };
  refuses({"", "latest", "12.x.1", ">=", "cuda", "cuda-", "v", "x", "12 4"},
          [&](std::string_view text) { cuda(text); });
  refuses({"", "icc", "gcc@", "gcc@new", "gcc-new", "gccgo"}, [&](std::string_view text) { compiler(text); });
  refuses({"", "native,80", "all;all-major", "80,x", "+PTX"}, parse_architectures);
  refuses({"", "14", "2a"}, parse_standard);
  refuses({"boost", "cudnn>=", "?", ">=9", "cublasx", "cublas;9x"}, parse_library_needs);
  refuses({"", "Xcode"}, parse_generator_name);
  refuses({"", "on"}, parse_gpu_mode);
}

TEST_CASE("Every requirement has one row, which enforces it on the kit or checks it on the machine") {
  for (std::size_t index = 0; const RequirementRow& row : requirement_table()) {
    CAPTURE(row.key);
    CHECK(static_cast<std::size_t>(row.id) == index++);
    CHECK((row.apply_to_kit == nullptr) != (row.check_gpus == nullptr));
  }
  CHECK(requirement_table().back().id == Requirement::target);
}

TEST_CASE_METHOD(Debian, "Stronger requirements win key by key") {
  const Requirements flags{.cuda = cuda("13")};
  const Requirements merged = flags.over({.cuda = cuda("12.4"), .standard = 20});
  CHECK(merged.cuda.value().text() == "13");
  CHECK(merged.standard == 20);
  CHECK(merged.constrains_kit());
  CHECK_FALSE(Requirements{.gpu = GpuMode::require}.constrains_kit());
}

}  // namespace
}  // namespace kitprobe
