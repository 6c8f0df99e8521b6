#include "probe/config/config.h"

#include "presets/json.h"
#include "presets/project.h"
#include "tests/unit/fake_host.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

Config config_from(const std::string& text) {
  return parse_config(FakeHost().host, text, posix("/p/kitprobe.json"));
}

std::string said_by(const Config& config) {
  return compact_text(to_json(config));
}

CmakeNeeds needs_of(const std::string& cmake_lists, const CmakeNeeds& of_presets = {}) {
  FakeHost fake;
  fake.add_file("CMakeLists.txt", cmake_lists);
  return cmake_needs_of(fake.host.files, {.folder = fake.host.working_folder, .needs = of_presets});
}

}  // namespace

TEST_CASE("every key of kitprobe.json is read, and written back as it was") {
  const std::string text = compact_text(Json::parse(R"({
      "cuda": ">=12.4,<13", "compiler": "gcc@12", "arch": ["80-real", "90a"], "std": 20,
      "with": ["cudnn>=9,<10", "tensorrt?"], "generator": "Unix Makefiles", "cmake": "/opt/cmake", "gpu": "require",
      "driver": ">=550", "gpus": {"count": 8, "name": "H100", "memory_gib": 79.5},
      "cache": {"A:BOOL": "ON", "B": ""}, "environment": {"E": "1"}, "inherit": ["base"], "build_dir": "out"})"));
  const Config config = config_from(text);
  CHECK(config.requirements.standard == 20);
  CHECK(config.requirements.libraries.value().size() == 2);
  CHECK(config.options.cache.at("A") == CacheValue{"ON", "BOOL"});
  CHECK(said_by(config) == text);
}

TEST_CASE("a list of kits and the versions of tools are read, and written back as they were") {
  const std::string text = R"({"cmake":">=3.25","visual_studio":"17.14","windows_sdk":"10.0.26100",)"
                           R"("kits":[{"cuda":"12.4","cmake":"/opt/cmake"},{"cuda":"none"}]})";
  const Config config = config_from(text);
  CHECK(said_by(config) == text);
  const Requirements first = config.kits.at(0).over(config.requirements);
  CHECK((first.cmake && !first.cmake_versions && first.visual_studio));
}

TEST_CASE("kitprobe.json takes numbers as they were typed, booleans, lone values and comments") {
  CHECK(said_by(config_from(R"({"$schema": "x", "cuda": 12.10, "arch": 90, /* why */ "inherit": "base",
                                "cache": {"A": true, "B": false, "C": 1.50}})")) ==
        R"({"cuda":"12.10","arch":["90"],"cache":{"A":"ON","B":"OFF","C":"1.50"},"inherit":["base"]})");
}

TEST_CASE("a relative path in kitprobe.json starts from the file's folder") {
  CHECK(said_by(config_from(R"({"cuda": "../cuda", "compiler": "bin/g++"})")) ==
        R"({"cuda":"/cuda","compiler":"/p/bin/g++"})");
}

TEST_CASE("a wrong key or value is refused with its line") {
  for (const std::string entry : {R"("cdua": "12")",
                                  R"("cuda": null)",
                                  R"("cuda": ["12"])",
                                  R"("cuda": "")",
                                  R"("std": 14)",
                                  R"("arch": [])",
                                  R"("arch": "native")",
                                  R"("with": ["cudn"])",
                                  R"("gpu": true)",
                                  R"("gpus": 8)",
                                  R"("gpus": {"cuont": 8})",
                                  R"("gpus": {"count": 0})",
                                  R"("gpus": {"count": 1.5})",
                                  R"("gpus": {"memory_gib": "lots"})",
                                  R"("cache": ["A=1"])",
                                  R"("cache": {"A:NUMBER": 1})",
                                  R"("cache": {"": 1})",
                                  R"("cache": {"A": {}})",
                                  R"("environment": {"A=B": "1"})",
                                  R"("kits": [])",
                                  R"("kits": [{"driver": "550"}])",
                                  R"("kits": [{"kits": [{}]}])",
                                  R"("visual_studio": "newest")",
                                  R"("inherit": [["a"]])"}) {
    CAPTURE(entry);
    const auto refusal = stop_of([&] { config_from("{\n\n" + entry + "}"); });
    REQUIRE(code_of(refusal) == "file-invalid");
    CHECK(refusal.value().message.starts_with("/p/kitprobe.json, line 3, column "));
  }
}

TEST_CASE("a stronger config wins key by key, and variable by variable") {
  const Config stronger = config_from(R"({"cuda": "13", "with": [], "cache": {"A": "1"}, "inherit": []})");
  const Config weaker = config_from(
      R"({"cuda": "12", "std": 20, "with": "nccl", "cache": {"A:BOOL": "0", "B": "0"}, "inherit": "a", "build_dir": "b"})");
  CHECK(said_by(stronger.over(weaker)) ==
        R"({"cuda":"13","std":20,"with":[],"cache":{"A":"1","B":"0"},"inherit":[],"build_dir":"b"})");
}

TEST_CASE("a definition splits at its first equals sign, and the last one of a name counts") {
  CacheVariables cache;
  for (const char* definition : {"A=1", "A:bool=ON", "FLAGS=-DX=a:b", "EMPTY="}) add_definition(cache, definition);
  CHECK(cache == CacheVariables{{"A", {"ON", "BOOL"}}, {"EMPTY", {}}, {"FLAGS", {"-DX=a:b"}}});
  for (const char* definition : {"A", "=1", "A:LIST=1"}) {
    CHECK(code_of(stop_of([&] { add_definition(cache, definition); })) == "usage");
  }
}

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
    CHECK_FALSE(uses_conan(fake.host.files, fake.host.working_folder));
    fake.add_file(name);
    CHECK(uses_conan(fake.host.files, fake.host.working_folder));
  }
}

}  // namespace kitprobe
