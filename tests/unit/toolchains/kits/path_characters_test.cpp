#include "toolchains/kits/path_characters.h"
#include "tests/unit/machine.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

// The characters among ASCII punctuation and the tab that are refused in a path.
std::string refused_in(PathRole role, bool reaches_nvcc) {
  std::string refused = "\t !\"#$%&'()*+,-.:;<=>?@[\\]^_`{|}~";
  std::erase_if(refused, [&](char one) {
    return !check_path_characters(posix("/a" + std::string{one} + "z"), role,
                                  reaches_nvcc ? &default_backend() : nullptr);
  });
  return refused;
}

TEST_CASE("Which characters are refused depends on whose path it is, and on whether nvcc sees it") {
  CHECK(refused_in(PathRole::project, false) == "\t\":;[\\]|");
  CHECK(refused_in(PathRole::project, true) == "\t\"$',:;[\\]`|");
  CHECK(refused_in(PathRole::toolkit, true) == "\t\"$:;[\\]`|");
  CHECK(refused_in(PathRole::compiler, false) == "\";[\\]");
  CHECK(refused_in(PathRole::compiler, true) == "\"$;=[\\]`");
  CHECK_FALSE(check_path_characters(posix("/größe (1)/[old]"), PathRole::project, &default_backend()));
}

// Each value is from a real build, which tests/e2e/test_printed_line.py repeats.
TEST_CASE("What else a project's path may hold depends on the CMake and the generator") {
  const auto refuses = [](const char* name, PathRole role, const Version& cmake, Generator generator) {
    return check_path_for_cmake(posix(name), role, cmake, generator).has_value();
  };
  for (const char* name : {"/a${x}", "/a$(x)", "/$ENV{x}", "/$$a/b{"})
    CHECK(refuses(name, PathRole::project, {4, 4}, Generator::ninja));
  for (const char* name : {"/a$b", "/a$", "/$ {x}", "/{x}(y)$", "/a#<b>"})
    CHECK_FALSE(refuses(name, PathRole::project, {3, 21}, Generator::ninja));
  CHECK(refuses("/a#b", PathRole::project, {4, 4}, Generator::make));
  CHECK(refuses("/a#b", PathRole::build_dir, {3, 29, 9}, Generator::ninja));
  CHECK_FALSE(refuses("/a#b", PathRole::build_dir, {3, 30, 0}, Generator::ninja));
  CHECK(refuses("/a>b", PathRole::build_dir, {4, 4}, Generator::ninja));
}

TEST_CASE_METHOD(Machine, "A compiler whose path nvcc cannot bear still makes a CPU kit") {
  add_gcc("/opt/a$b/bin/{}", {12});
  add_toolkit("/opt/cuda,12", cuda_12_4());
  add_cmake("/usr/bin/cmake", "3.25.1");
  add_ninja("/usr/bin/ninja");
  const Findings causes = why_no_kit();
  REQUIRE(codes_of(causes) == Strings{"path-unsupported"});
  CHECK(contains(causes[0].message, "the compiler contains '$'"));
  CHECK_FALSE(best_kit({.cuda = cuda("none")}).is_rejected());
}

}  // namespace
}  // namespace kitprobe
