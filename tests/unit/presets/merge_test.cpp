#include "presets/merge.h"

#include "presets/emit.h"
#include "presets/json.h"
#include "probe/config/record.h"
#include "tests/unit/machine.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

const std::string user_file = "CMakeUserPresets.json";

struct Project : Debian {
  Project() {
    add_toolkit("/opt/cuda-12.4", cuda_12_4());
    add_toolkit("/opt/cuda-13.0", cuda_13_0());
  }

  PresetCatalog catalog() const { return load_catalog(host, host.working_dir); }
  std::string user_text() const { return catalog().user_text.value_or("no file"); }
  bool has_preset(std::string_view name) const { return catalog().find(PresetKind::configure, name) != nullptr; }

  void write(const Presets& ours) {
    if (const auto merged = merge_presets(catalog(), ours, with_conan)) {
      add_file(user_file, *merged);
    } else {
      remove(user_file);
    }
  }

  void setup(std::string_view toolkit = "12.4") {
    const Kit kit = best_kit({.cuda = cuda(toolkit)});
    write(emit(host.files, {.dir = host.working_dir}, kit, to_json(record_of(kit, {}), Path()), true).presets);
  }
  void take_out() { write({}); }

  void edit(std::string_view from, std::string_view to) { add_file(user_file, replace_all(user_text(), from, to)); }
  void add_own(const std::string& list, const std::string& body) {
    Json root = Json::parse(user_text());
    root[list].push_back(Json::parse(body));
    add_file(user_file, indented_text(root));
  }

  bool with_conan = false;
};

}  // namespace

TEST_CASE("a new file gets each kind of preset, and goes when they are taken out") {
  Project project;
  project.setup();
  for (const PresetKind kind : {PresetKind::configure, PresetKind::build, PresetKind::test}) {
    for (const char* name : {"cuda12.4-gcc12", "cuda12.4-gcc12-debug", "kitprobe", "kitprobe-debug"}) {
      CHECK(project.catalog().find(kind, name) != nullptr);
    }
  }
  project.take_out();
  CHECK(project.user_text() == "no file");
}

TEST_CASE("a user's file is the same to the byte after any setups and a removal") {
  const Strings files{
      R"({"version":3})", "{\n    \"version\": 6,\n    \"configurePresets\": [],\n    \"buildPresets\": [\n    ]\n}\n",
      "\xEF\xBB\xBF{\r\n\t\"version\": 4,\r\n\t\"configurePresets\": [\r\n\t\t{\"name\": \"é\"} // mine\r\n\t]\r\n}",
      R"({"version": 4, "configurePresets": [{"name": "a"} /* see a://b */], "vendor": {"ide": 1.50}} // end)"};
  for (const std::string& original : files) {
    for (const bool with_conan : {false, true}) {
      Project project;
      project.with_conan = with_conan && contains(original, "\"version\": ");
      project.add_file(user_file, original);
      project.setup();
      project.setup("13.0");
      CHECK(project.has_preset("cuda13.0-gcc12"));
      CHECK_FALSE(project.has_preset("cuda12.4-gcc12"));
      project.take_out();
      CHECK(project.user_text() == original);
    }
  }
}

TEST_CASE("a second merge changes no byte, even after the file was laid out anew") {
  Project project;
  project.setup();
  project.add_file(user_file, nlohmann::json::parse(project.user_text()).dump(4));  // sorts the keys too
  const std::string first = project.user_text();
  project.setup();
  CHECK(project.user_text() == first);
}

TEST_CASE("a file that kitprobe began stays once the user has put something in it") {
  Project project;
  project.setup();
  SECTION("a preset") {
    project.add_own("configurePresets", R"({"name": "mine"})");
    project.take_out();
    CHECK(compact_text(Json::parse(project.user_text())) == R"({"version":3,"configurePresets":[{"name":"mine"}]})");
  }
  SECTION("a comment") {
    project.add_file(user_file, project.user_text() + "// remember\n");
    project.take_out();
    CHECK(project.user_text() == "{\n  \"version\": 3\n}\n// remember\n");
  }
}

TEST_CASE("a copy of kitprobe's preset under another name is the user's") {
  Project project;
  project.setup();
  Json copy = project.catalog().find(PresetKind::configure, "cuda12.4-gcc12")->body();
  copy["name"] = "mine";
  project.add_own("configurePresets", copy.dump());
  project.take_out();
  CHECK(project.has_preset("mine"));
}

TEST_CASE("a name that the user has taken, in either file, stops the merge") {
  for (const std::string& file : Strings{user_file, "CMakePresets.json"}) {
    Project project;
    project.add_file(file, R"({"version": 3, "testPresets": [{"name": "kitprobe-debug"}]})");
    CHECK(code_of(stop_of([&] { project.setup(); })) == "preset-name-taken");
  }
}

TEST_CASE("a preset that one of the user's needs is not taken away") {
  const std::vector<std::pair<std::string, std::string>> users{
      {"configurePresets", R"({"name": "mine", "inherits": "cuda12.4-gcc12"})"},
      {"buildPresets", R"({"name": "mine", "configurePreset": "cuda12.4-gcc12-debug"})"},
      {"packagePresets", R"({"name": "mine", "configurePreset": "cuda12.4-gcc12"})"},
      {"workflowPresets", R"({"name": "mine", "steps": [{"type": "test", "name": "cuda12.4-gcc12"}]})"}};
  for (const auto& [list, body] : users) {
    Project project;
    project.setup();
    project.add_own(list, body);
    CHECK(code_of(stop_of([&] { project.setup(); })) == "none");
    CHECK(code_of(stop_of([&] { project.setup("13.0"); })) == "preset-in-use");
    CHECK(code_of(stop_of([&] { project.take_out(); })) == "preset-in-use");
  }
}

TEST_CASE("a preset that inherits the alias lets the kit change") {
  Project project;
  project.setup();
  project.add_own("configurePresets", R"({"name": "mine", "inherits": ["kitprobe"]})");
  project.setup("13.0");
  const PresetCatalog catalog = project.catalog();
  const ResolvedPreset mine = resolve_preset(project.host, catalog, *catalog.find(PresetKind::configure, "mine"));
  CHECK(mine.cache_value("CMAKE_CUDA_COMPILER") == "/opt/cuda-13.0/bin/nvcc");
}

TEST_CASE("a comment inside kitprobe's preset stops only a change to that preset") {
  Project project;
  project.setup();
  project.edit("\"generator\"", "/* why */ \"generator\"");
  const std::string commented = project.user_text();
  project.setup();
  CHECK(project.user_text() == commented);
  CHECK(code_of(stop_of([&] { project.setup("13.0"); })) == "comment-would-be-lost");
  CHECK(code_of(stop_of([&] { project.take_out(); })) == "comment-would-be-lost");
}

TEST_CASE("the file's version is raised only as far as the presets need") {
  const auto version_after = [](int version, bool with_conan) {
    Project project;
    project.with_conan = with_conan;
    project.add_file(user_file, Json{{"version", version}}.dump());
    project.setup();
    return Json::parse(project.user_text()).at("version").get<int>();
  };
  CHECK(version_after(2, false) == 3);
  CHECK(version_after(3, true) == 4);
  CHECK(version_after(8, true) == 8);
}

TEST_CASE("a dangling include that kitprobe has not recorded is kept, even where Conan would write one") {
  Project project;
  project.add_file("build/Debug/CMakePresets.json", R"({"version": 3})");
  project.add_file(user_file, R"({"version": 4, "vendor": {"conan": {}},
      "include": ["build/Release/CMakePresets.json", "build/Debug/CMakePresets.json", "team.json"]})");
  project.setup();
  CHECK(texts_member(Json::parse(project.user_text()), "include") ==
        Strings{"build/Release/CMakePresets.json", "build/Debug/CMakePresets.json", "team.json"});
}

TEST_CASE("a dangling include in a file that Conan never wrote is kept, however often it is merged") {
  Project project;
  project.with_conan = true;
  project.add_file(user_file, R"({"version": 4, "include": ["build/CMakePresets.json"]})");
  project.setup();
  project.setup();
  CHECK(texts_member(Json::parse(project.user_text()), "include") == Strings{"build/CMakePresets.json"});
}

TEST_CASE("the record in a preset gives back the kit that was written") {
  Project project;
  project.setup();
  const SetupRecord record = find_record(project.host, project.catalog(), "kitprobe-debug").value();
  const Kit kit = project.best_kit({.cuda = project.cuda("12.4")});
  CHECK(record.id == id_of(kit));
  CHECK(record.compiler == kit.compiler.cxx);
  CHECK(text_of(record.choices.architectures.value(), ";") == "75-real;80-real;90");

  project.edit("\"format\": 1", "\"format\": 2");
  CHECK(code_of(stop_of([&] { find_record(project.host, project.catalog(), "kitprobe"); })) == "file-invalid");
}

}  // namespace kitprobe
