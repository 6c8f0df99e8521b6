#include "presets/resolve.h"

#include "presets/condition.h"
#include "presets/json.h"
#include "tests/unit/fake_host.h"
#include "tests/unit/testing.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

struct Dir : FakeHost {
  Macros macros(Variables own = {}) const {
    return {host, host.working_dir, host.path("sub/more.json"), "fast", "Ninja", std::move(own)};
  }
  std::string expand(std::string_view text, Variables own = {}) const { return macros(std::move(own)).expand(text); }
  bool is_true(std::string_view condition) const { return holds(Json::parse(condition), macros()); }
  bool matches(const std::string& text, const std::string& regex) const {
    return holds({{"type", "matches"}, {"string", text}, {"regex", regex}}, macros());
  }

  void add_presets(const std::string& configure, const std::string& others = "") {
    add_file("CMakePresets.json", R"({"version": 6, "configurePresets": [)" + configure + "]" + others + "}");
  }
  PresetCatalog catalog() const { return load_catalog(host, host.working_dir); }
  ResolvedPreset resolved(std::string_view name) const {
    const PresetCatalog all = catalog();
    const Preset* preset = all.find(PresetKind::configure, name);
    REQUIRE(preset != nullptr);
    return resolve_preset(host, all, *preset);
  }
  std::string refusal_of(std::string_view name) const {
    return code_of(stop_of([&] { resolved(name); }));
  }
};

}  // namespace

TEST_CASE("each plain macro has CMake's value") {
  const Dir dir;
  CHECK(dir.expand("${sourceDir} ${sourceParentDir} ${sourceDirName}") == "/home/me/project /home/me project");
  CHECK(dir.expand("${presetName} ${generator} ${hostSystemName}") == "fast Ninja Linux");
  CHECK(dir.expand("${fileDir}${pathListSep}${dollar}{sourceDir}") == "/home/me/project/sub:${sourceDir}");
}

TEST_CASE("$env reads the preset before the caller, and $penv only the caller") {
  Dir dir;
  dir.set("RAW", "${sourceDir}");
  const Variables own{{"PATH", "$env{TOOLS}:$penv{PATH}"}, {"TOOLS", "/tools"}};
  CHECK(dir.expand("$env{PATH}", own) == "/tools:/usr/bin");
  CHECK(dir.expand("$env{HOME}|$env{UNSET}|$penv{TOOLS}", own) == "/home/me||");
  CHECK(dir.expand("$env{RAW}") == "${sourceDir}");
}

TEST_CASE("a dollar that starts no macro is plain text") {
  const Dir dir;
  for (const char* text : {"$", "a$", "$ORIGIN/lib", "$en{X}", "$env", "$other{X}", "$$env{HOME}", "$<CONFIG>"}) {
    CHECK(dir.expand(text) == text);
  }
}

TEST_CASE("a macro that CMake refuses stops the command") {
  const Dir dir;
  for (const char* text : {"${unknown}", "${}", "${sourceDir", "$env{}", "$penv{}", "$env{A}"}) {
    CAPTURE(text);
    CHECK(code_of(stop_of([&] { dir.expand(text, {{"A", "$env{B}"}, {"B", "$env{A}"}}); })) == "file-invalid");
  }
}

TEST_CASE("variables that double at each step are refused before they fill the memory") {
  Variables own{{"V0", "x"}};
  for (int step = 1; step <= 60; ++step) {
    const std::string previous = "$env{V" + std::to_string(step - 1) + "}";
    own["V" + std::to_string(step)] = previous + previous;
  }
  CHECK(code_of(stop_of([&] { Dir().expand("$env{V60}", own); })) == "file-invalid");
}

TEST_CASE("escaped text expands to itself, and an option keeps two macros") {
  const Dir dir;
  for (const char* text : {"$", "$$", "${sourceDir}", "$env{HOME}", "$penv{", "${dollar}"}) {
    CHECK(dir.expand(escape_macros(text)) == text);
  }
  CHECK(dir.expand(escape_option("${sourceDir}/$penv{PATH}")) == "/home/me/project//usr/bin");
  CHECK(dir.expand(escape_option("$$penv{HOME}")) == "$/home/me");
  for (const char* text : {"$ORIGIN", "$env{HOME}", "${presetName}", "$penv{}", "$penv{open"}) {
    CHECK(dir.expand(escape_option(text)) == text);
  }
}

TEST_CASE("each kind of condition holds where CMake's does") {
  const Dir dir;
  for (const std::string condition :
       {"null", "true", R"({"type": "const", "value": true})", R"({"type": "allOf", "conditions": []})",
        R"({"type": "anyOf", "conditions": [false, true]})",
        R"({"type": "equals", "lhs": "${hostSystemName}", "rhs": "Linux"})",
        R"({"type": "notEquals", "lhs": "a", "rhs": "A"})",
        R"({"type": "inList", "string": "fast", "list": ["slow", "${presetName}"]})",
        R"({"type": "notInList", "string": "", "list": []})",
        R"({"type": "matches", "string": "$env{HOME}", "regex": "^/h.*e$"})",
        R"({"type": "notMatches", "string": "abc", "regex": "^b"})"}) {
    CAPTURE(condition);
    CHECK(dir.is_true(condition));
    CHECK_FALSE(dir.is_true(R"({"type": "not", "condition": )" + condition + "}"));
  }
  for (const char* condition :
       {"false", R"({"type": "const", "value": false})", R"({"type": "anyOf", "conditions": []})",
        R"({"type": "allOf", "conditions": [true, false]})", R"({"type": "equals", "lhs": "a", "rhs": "b"})",
        R"({"type": "inList", "string": "a", "list": ["ab"]})"}) {
    CAPTURE(condition);
    CHECK_FALSE(dir.is_true(condition));
  }
}

TEST_CASE("a regular expression is read in CMake's dialect") {
  const Dir dir;
  CHECK(dir.matches("gcc-12", "^(gcc|clang)-[0-9]+$"));
  CHECK(dir.matches("a{2}", "^a{2}$"));
  CHECK_FALSE(dir.matches("aa", "^a{2}$"));
  CHECK(dir.matches("d", R"(^\d$)"));
  CHECK_FALSE(dir.matches("7", R"(\d)"));
  CHECK_FALSE(dir.matches("a", R"(\.)"));
  CHECK(dir.matches(R"(\{)", R"(^\\{$)"));
  CHECK(dir.matches(R"(a\b)", R"(a[/\]b)"));
  CHECK(dir.matches("]", "^[]a]$"));
  CHECK_FALSE(dir.matches("]", "^[^]a]$"));
}

TEST_CASE("a condition that cannot be read stops the command") {
  const Dir dir;
  CHECK(code_of(stop_of([&] { dir.is_true(R"({"type": "maybe"})"); })) == "file-invalid");
  CHECK(code_of(stop_of([&] { dir.is_true("1"); })) == "file-invalid");
  for (const char* regex : {"(", "[a", "a\\"}) {
    CHECK(code_of(stop_of([&] { dir.matches("a", regex); })) == "file-invalid");
  }
}

TEST_CASE("a preset beats its parents, and the first parent's whole line beats the second") {
  Dir dir;
  dir.add_presets(R"(
      {"name": "root", "generator": "Ninja", "binaryDir": "out/${presetName}", "cacheVariables": {"A": "root"}},
      {"name": "first", "inherits": "root", "cacheVariables": {"B": "first", "C": "first", "GONE": null}},
      {"name": "second", "generator": "Unix Makefiles", "cacheVariables": {"A": "2", "B": "2", "D": "2", "GONE": "2"}},
      {"name": "child", "inherits": ["first", "second"], "cacheVariables": {"C": true}})");
  const ResolvedPreset child = dir.resolved("child");
  CHECK(child.generator == "Ninja");
  CHECK(child.build_dir == posix("/home/me/project/out/child"));
  CHECK(child.cache == CacheVariables{{"A", {"root"}}, {"B", {"first"}}, {"C", {"TRUE", "BOOL"}}, {"D", {"2"}}});
}

// VisitPreset in CMake's cmCMakePresetsGraph.cxx.
TEST_CASE("a condition is inherited unless the preset has its own, and a null lasts only in a preset with no heir") {
  Dir dir;
  dir.add_presets(R"({"name": "off", "condition": false}, {"name": "heir", "inherits": "off"},
      {"name": "own", "inherits": "off", "condition": true}, {"name": "null", "inherits": "off", "condition": null},
      {"name": "lone", "condition": null}, {"name": "both", "inherits": ["lone", "off"]},
      {"name": "m", "inherits": "off", "condition": null}, {"name": "a", "inherits": "m"}, {"name": "z", "inherits": "m"})");
  for (const char* name : {"own", "lone", "null", "a"}) CHECK(dir.refusal_of(name) == "none");
  for (const char* name : {"heir", "both", "m", "z"}) CHECK(dir.refusal_of(name) == "preset-missing");
}

TEST_CASE("a ladder of diamonds is resolved without a walk of each of its paths") {
  std::string presets = R"({"name": "l0", "condition": false}, {"name": "r0", "condition": null})";
  for (int step = 1; step <= 60; ++step) {
    for (const char* side : {"l", "r"})
      presets += fmt::format(R"(, {{"name": "{0}{1}", "inherits": ["r{2}", "l{2}"]}})", side, step, step - 1);
  }
  Dir dir;
  dir.add_presets(presets);
  CHECK(dir.refusal_of("r60") == "preset-missing");
}

// ConfigurePreset::VisitPresetInherit in the same file.
TEST_CASE("an architecture's strategy is inherited apart from its value") {
  Dir dir;
  dir.add_presets(R"({"name": "base", "architecture": {"value": "x86", "strategy": "external"}, "toolset": "v142"},
      {"name": "child", "inherits": "base", "architecture": "x64", "toolset": {"strategy": "set"}})");
  CHECK(dir.resolved("child").cache == CacheVariables{{"CMAKE_GENERATOR_TOOLSET", {"v142"}}});
}

// cmake-presets(7), "Macro Expansion": CMake cannot use a preset with a vendor's macro, but reads the others.
TEST_CASE("a build or test preset that is disabled or is for an IDE gives way to the next") {
  Dir dir;
  dir.add_presets(R"({"name": "a"}, {"name": "ide", "installDir": "$vendor{x}"})", R"(,
      "buildPresets": [{"name": "a", "configurePreset": "a", "condition": false, "configuration": "Debug"}],
      "testPresets": [{"name": "a", "configurePreset": "a", "environment": {"X": "$vendor{x}"}},
                      {"name": "b", "configurePreset": "a", "filter": {"include": {"name": "$vendor{x}"}}},
                      {"name": "c", "configurePreset": "a", "environment": {"X": "${presetName}"}}])");
  CHECK(dir.resolved("a").configuration.empty());
  CHECK(dir.resolved("a").test_environment == Variables{{"X", "c"}});
  CHECK(dir.refusal_of("ide") == "preset-missing");
}

TEST_CASE("a circle of parents and a lost parent each stop the command") {
  Dir dir;
  dir.add_presets(R"({"name": "a", "inherits": "b"}, {"name": "b", "inherits": "a"},
      {"name": "orphan", "inherits": "gone"})");
  CHECK(dir.refusal_of("a") == "file-invalid");
  CHECK(dir.refusal_of("orphan") == "parent-missing");
}

TEST_CASE("relative paths are anchored, a toolchain file in the build directory first") {
  Dir dir;
  for (const char* file : {"tools.cmake", "out/tools.cmake", "deps/x"}) dir.add_file(file);
  dir.add_presets(R"({"name": "a", "binaryDir": "out", "toolchainFile": "tools.cmake",
      "cacheVariables": {"CMAKE_PREFIX_PATH": "deps;/opt/x;absent", "FLAVOUR": "deps"}},
      {"name": "b", "inherits": "a", "binaryDir": "other"})");
  CHECK(dir.resolved("a").cache_value("CMAKE_TOOLCHAIN_FILE") == "/home/me/project/out/tools.cmake");
  CHECK(dir.resolved("b").cache_value("CMAKE_TOOLCHAIN_FILE") == "/home/me/project/tools.cmake");
  CHECK(dir.resolved("a").cache_value("CMAKE_PREFIX_PATH") == "/home/me/project/deps;/opt/x;absent");
  CHECK(dir.resolved("a").cache_value("FLAVOUR") == "deps");
}

TEST_CASE("the build and test presets bring their own environments") {
  Dir dir;
  dir.add_presets(R"({"name": "a", "environment": {"X": "configure", "Y": "$env{X}", "HOME": null}})", R"(,
      "buildPresets": [{"name": "b", "configurePreset": "a", "configuration": "Debug", "environment": {"X": "build"}}],
      "testPresets": [{"name": "a", "configurePreset": "a", "inheritConfigureEnvironment": false}])");
  const ResolvedPreset preset = dir.resolved("a");
  CHECK(preset.environment == Variables{{"X", "configure"}, {"Y", "configure"}});
  CHECK(preset.build_environment == Variables{{"X", "build"}, {"Y", "build"}});
  CHECK(preset.test_environment.empty());
  CHECK(preset.configuration == "Debug");
}

TEST_CASE("a flat preset resolves to what it was made from") {
  Dir dir;
  dir.add_presets(R"({"name": "a", "generator": "Ninja", "environment": {"E": "${dollar}env{HOME}"},
      "cacheVariables": {"R": "$ORIGIN", "S": {"type": "STRING", "value": "${dollar}{sourceDir}"}}})");
  const ResolvedPreset original = dir.resolved("a");
  dir.add_file("CMakePresets.json", standalone_presets_text(original, "flat"));
  const ResolvedPreset flat = dir.resolved("flat");
  CHECK(flat.cache == original.cache);
  CHECK(flat.environment == Variables{{"E", "$env{HOME}"}});
  CHECK(flat.build_environment == original.build_environment);
  CHECK(flat.generator == "Ninja");
}

TEST_CASE("includes are followed from their own file and once each, and a missing one is noted") {
  Dir dir;
  dir.add_file("CMakeUserPresets.json", R"({"version": 4, "include": ["sub/a.json", "gone.json"]})");
  dir.add_file("sub/a.json", R"({"version": 4, "include": ["b.json"]})");
  dir.add_file("sub/b.json", R"({"version": 6, "include": ["a.json"], "configurePresets": [{"name": "b"}]})");
  const PresetCatalog catalog = dir.catalog();
  CHECK(map_to(catalog.presets, &Preset::name) == Strings{"b"});
  CHECK(catalog.missing_includes == Strings{"gone.json"});
  CHECK(catalog.needs.least == Version{3, 25});
}

// ReadJSONFile in CMake's cmCMakePresetsGraphReadJSON.cxx.
TEST_CASE("an include is plain text before schema 7") {
  for (const auto& [schema, name] : {std::pair(6, "plain"), {7, "expanded"}}) {
    Dir dir;
    dir.set("SUB", "sub");
    dir.add_file("CMakePresets.json", fmt::format(R"({{"version": {}, "include": ["$penv{{SUB}}/a.json"]}})", schema));
    dir.add_file("$penv{SUB}/a.json", R"({"version": 4, "configurePresets": [{"name": "plain"}]})");
    dir.add_file("sub/a.json", R"({"version": 4, "configurePresets": [{"name": "expanded"}]})");
    CHECK(map_to(dir.catalog().presets, &Preset::name) == Strings{name});
  }
}

TEST_CASE("a presets file of the wrong shape is never taken for an absent one") {
  for (const char* text : {"", "{}", R"({"version": "3"})", R"({"version": 3, "buildPresets": {}})",
                           R"({"version": 3, "configurePresets": [7]})", R"({"version": 3, "vendor": []})"}) {
    Dir dir;
    dir.add_file("CMakeUserPresets.json", text);
    CHECK(code_of(stop_of([&] { dir.catalog(); })) == "file-invalid");
  }
  Dir dir;
  dir.add_dir("CMakeUserPresets.json");
  CHECK(code_of(stop_of([&] { dir.catalog(); })) == "file-unreadable");
}

}  // namespace kitprobe
