#include "presets/catalog.h"
#include "tests/unit/fake_host.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

CmakeNeeds needs_of(const std::string& cmake_lists, const CmakeNeeds& of_presets = {}) {
  FakeHost fake;
  fake.add_file("CMakeLists.txt", cmake_lists);
  return cmake_needs_of(fake.host.files, {.dir = fake.host.working_dir, .needs = of_presets});
}

}  // namespace

TEST_CASE("the project's least CMake is found however the command is spelt") {
  for (const char* text :
       {"cmake_minimum_required(VERSION 3.28)", "CMAKE_MINIMUM_REQUIRED (\r\n  VERSION \"3.28\" FATAL_ERROR)",
        "cmake_minimum_required(VERSION 3.28...4.0)", "cmake_minimum_required(VERSION # why\n 3.28)",
        "# cmake_minimum_required(VERSION 2.8)\ncmake_minimum_required(VERSION 3.28)",
        "#[=[ ]]\ncmake_minimum_required(VERSION 2.8) ]=]\ncmake_minimum_required(VERSION 3.28)",
        "if(NOT CMAKE_MINIMUM_REQUIRED_VERSION)\n  cmake_minimum_required(VERSION 3.28)\nendif()"}) {
    CAPTURE(text);
    CHECK(needs_of(text).least == Version{3, 28});
  }
}

TEST_CASE("a project that states no readable version asks for none") {
  for (const char* text :
       {"", "#", "#[", "#[[ open", "cmake_minimum_required(", "cmake_minimum_required(VERSION ${V})"}) {
    CHECK(needs_of(text).least.empty());
  }
}

TEST_CASE("the more demanding of the project and its presets decides") {
  CHECK(needs_of("cmake_minimum_required(VERSION 3.22)", {{3, 25}, "presets"}).reason == "presets");
  CHECK(needs_of("cmake_minimum_required(VERSION 3.28)", {{3, 25}, "presets"}).reason.ends_with("CMakeLists.txt"));
}

TEST_CASE("a project is too old for CMake 4 unless its range reaches 3.5") {
  CHECK(needs_of("cmake_minimum_required(VERSION 2.8.12.2)").predates_3_5);
  CHECK_FALSE(needs_of("cmake_minimum_required(VERSION 2.8...3.10)").predates_3_5);
  CHECK_FALSE(needs_of("cmake_minimum_required(VERSION 3.5)").predates_3_5);
}

TEST_CASE("either kind of conanfile marks a Conan project") {
  for (const char* name : {"conanfile.txt", "conanfile.py"}) {
    FakeHost fake;
    CHECK_FALSE(uses_conan(fake.host.files, fake.host.working_dir));
    fake.add_file(name);
    CHECK(uses_conan(fake.host.files, fake.host.working_dir));
  }
}

}  // namespace kitprobe
