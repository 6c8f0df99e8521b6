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

TEST_CASE_METHOD(Machine, "A compiler whose path nvcc cannot bear still makes a CPU kit") {
  add_gcc("/opt/a$b/bin/{}", {12});
  add_toolkit("/opt/cuda,12", cuda_12_4());
  add_cmake("/usr/bin/cmake", "3.25.1");
  add_ninja("/usr/bin/ninja");
  const Findings causes = why_no_kit();
  REQUIRE(codes_of(causes) == Strings{"path-unsupported"});
  CHECK(contains(causes[0].message, "the compiler holds '$'"));
  CHECK_FALSE(best_kit({.cuda = cuda("none")}).is_rejected());
}

}  // namespace
}  // namespace kitprobe
