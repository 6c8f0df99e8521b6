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

TEST_CASE_METHOD(Debian, "A bare program is looked for on PATH, and a relative one from the given folder") {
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
  refuses({"", "latest", "12.x", ">="}, [&](std::string_view text) { cuda(text); });
  refuses({"", "icc", "gcc@", "gcc@new"}, [&](std::string_view text) { compiler(text); });
  refuses({"", "native", "all", "80,x"}, parse_architectures);
  refuses({"", "14", "2a"}, parse_standard);
  refuses({"boost", "cudnn>=", "?", ">=9"}, parse_library_needs);
  refuses({"", "Xcode"}, parse_generator_name);
  refuses({"", "on"}, parse_gpu_mode);
}

TEST_CASE("Every requirement has one row, which enforces it on the kit or checks it on the machine") {
  for (std::size_t index = 0; const RequirementRow& row : requirement_table()) {
    CAPTURE(row.key);
    CHECK(static_cast<std::size_t>(row.id) == index++);
    CHECK((row.apply_to_kit == nullptr) != (row.check_gpus == nullptr));
  }
  CHECK(requirement_table().back().id == Requirement::kit);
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
