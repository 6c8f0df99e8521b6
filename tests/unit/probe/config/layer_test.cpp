#include "probe/config/layer.h"

#include "presets/json.h"
#include "tests/unit/fake_host.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

ConfigLayer config_from(const std::string& text) {
  return parse_config(FakeHost().host, text, posix("/p/kitprobe.json"), Origin::Source::project_file);
}

std::string said_by(const ConfigLayer& config) {
  return compact_text(to_json(config));
}

}  // namespace

TEST_CASE("every key of kitprobe.json is read, and written back as it was") {
  const std::string text = compact_text(Json::parse(R"({
      "cuda": ">=12.4,<13", "compiler": "gcc@12", "arch": ["80-real", "90a"], "std": 20,
      "with": ["cudnn>=9,<10", "tensorrt?"], "generator": "Unix Makefiles", "cmake": "/opt/cmake", "gpu": "require",
      "driver": ">=550", "gpus": {"count": 8, "name": "H100", "memory_gib": 79.5},
      "cache": {"A:BOOL": "ON", "B": ""}, "environment": {"E": "1"}, "inherit": ["base"], "build_dir": "out"})"));
  const ConfigLayer config = config_from(text);
  CHECK(config.requirements.standard == 20);
  CHECK(config.requirements.libraries.value().size() == 2);
  CHECK(config.options.cache.at("A") == CacheValue{"ON", "BOOL"});
  CHECK(said_by(config) == text);
}

TEST_CASE("a list of kits and the versions of tools are read, and written back as they were") {
  const std::string text = R"({"cmake":">=3.25","visual_studio":"17.14","windows_sdk":"10.0.26100",)"
                           R"("kits":[{"cuda":"12.4","cmake":"/opt/cmake"},{"cuda":"none"}]})";
  const ConfigLayer config = config_from(text);
  CHECK(said_by(config) == text);
  const Requirements first = config.kits.at(0).over(config.requirements);
  CHECK((first.cmake.value().text() == "/opt/cmake" && first.visual_studio));
}

TEST_CASE("kitprobe.json takes numbers as they were typed, booleans, lone values and comments") {
  CHECK(said_by(config_from(R"({"$schema": "x", "cuda": 12.10, "arch": 90, /* why */ "inherit": "base",
                                "cache": {"A": true, "B": false, "C": 1.50}})")) ==
        R"({"cuda":"12.10","arch":["90"],"cache":{"A":"ON","B":"OFF","C":"1.50"},"inherit":["base"]})");
}

TEST_CASE("a relative path in kitprobe.json starts from the file's directory") {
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
                                  R"("arch": "native,80")",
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
  const ConfigLayer stronger = config_from(R"({"cuda": "13", "with": [], "cache": {"A": "1"}, "inherit": []})");
  const ConfigLayer weaker = config_from(
      R"({"cuda": "12", "std": 20, "with": "nccl", "cache": {"A:BOOL": "0", "B": "0"}, "inherit": "a", "build_dir": "b"})");
  CHECK(said_by(stronger.over(weaker)) ==
        R"({"cuda":"13","std":20,"with":[],"cache":{"A":"1","B":"0"},"inherit":[],"build_dir":"b"})");
}

TEST_CASE("a definition splits at its first equals sign, and the last one of a name counts") {
  ProjectOptions options;
  for (const char* definition : {"A=1", "A:bool=ON", "FLAGS=-DX=a:b", "EMPTY="}) add_definition(options, definition);
  CHECK(options.cache == CacheVariables{{"A", {"ON", "BOOL"}}, {"EMPTY", {}}, {"FLAGS", {"-DX=a:b"}}});
  for (const char* definition : {"A", "=1", "A:LIST=1"}) {
    CHECK(code_of(stop_of([&] { add_definition(options, definition); })) == "usage");
  }
}

}  // namespace kitprobe
