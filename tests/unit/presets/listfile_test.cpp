#include <fstream>
#include <sstream>

#include "presets/listfile/reader.h"
#include "tests/unit/fake_host.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

using listfile::Step;

// Calls `take` for each `expect` in the project's files.
listfile::Reading read_calling(FakeHost& fake, const std::string& text, const std::function<void(const Step&)>& take) {
  fake.add_file("CMakeLists.txt", text);
  listfile::Sources sources(fake.host, fake.host.working_dir);
  const listfile::Calls prelude = listfile::parse("set(TOOL_VERSION 12.99.1)");
  return read_project(sources, {prelude, {}, {"12.99"}}, 10'000, [&](const Step& step) {
    if (step.name == "expect") take(step);
  });
}

// The arguments of each `expect`, with ? for what is not known, and "maybe" in front if it may not be reached.
Strings seen_in(FakeHost& fake, const std::string& text) {
  Strings seen;
  read_calling(fake, text, [&](const Step& step) {
    seen.push_back((step.is_certain ? "" : "maybe ") + replace_all(step.arguments.list(0), listfile::unknown, "?"));
  });
  return seen;
}

Strings seen_in(const std::string& text) {
  FakeHost fake;
  return seen_in(fake, text);
}

Strings limits_in(const std::string& text) {
  FakeHost fake;
  return map_to(read_calling(fake, text, [](const Step&) {}).limits, &listfile::VersionLimit::condition);
}

TEST_CASE("The reader gives what CMake gives for the cases of its language") {
  std::ostringstream file;
  file << std::ifstream(KITPROBE_UNIT_TESTS "/presets/language.cmake").rdbuf();
  for (const std::string& text : {file.str(), "\xEF\xBB\xBF" + replace_all(file.str(), "\n", "\r\n")}) {
    FakeHost fake;
    std::string last;
    read_calling(fake, text, [&](const Step& step) {
      CHECK(step.is_certain);
      CHECK(step.arguments[0] == step.arguments[1]);
      last = step.arguments[0];
    });
    CHECK(last == "the end");
  }
}

TEST_CASE("What only a run could tell is unknown, and nothing is run") {
  FakeHost fake;
  fake.add_program("/usr/bin/detect");
  CHECK(seen_in(fake, R"(set(out old)
                         execute_process(COMMAND detect OUTPUT_VARIABLE out)
                         check_symbol_exists(f f.h HAVE_F)
                         expect(sm_${out} ${HAVE_F}))") == Strings{"sm_?;?"});
  CHECK(fake.commands().empty());
}

TEST_CASE("After branches that may or may not run, a variable keeps what they agree on") {
  CHECK(seen_in(R"(find_package(Extra)
                   set(list a b)
                   if(Extra_FOUND)
                     set(same 1)
                     set(different 1)
                     list(APPEND list c)
                     expect(${list})
                   else()
                     set(same 1)
                     set(different x)
                     expect(${list})
                   endif()
                   expect(${same} ${different} ${list}))") == Strings{"maybe a;b;c", "maybe a;b", "1;?;a;b;?"});
}

TEST_CASE("A branch that ends in an error is taken for one that does not run") {
  CHECK(seen_in(R"(find_package(Extra)
                   if(Extra_FOUND)
                     expect(found)
                   else()
                     message(FATAL_ERROR "no")
                   endif())") == Strings{"found"});
}

TEST_CASE("A return that may happen leaves the rest of its file in doubt, and no more") {
  FakeHost fake;
  fake.add_file("part/CMakeLists.txt", "if(Extra_FOUND)\nreturn()\nendif()\nset(inner 1)\nexpect(in)");
  CHECK(seen_in(fake, "find_package(Extra)\nadd_subdirectory(part)\nexpect(out${inner})") ==
        Strings{"maybe in", "out"});
}

TEST_CASE("Modules are found on the module path, and a step has the line of its outermost call") {
  FakeHost fake;
  fake.add_file("cmake/Helpers.cmake", "function(helper)\nexpect(x)\nendfunction()");
  Strings places;
  read_calling(fake, "list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR}/cmake)\ninclude(Helpers)\n\nhelper()",
               [&](const Step& step) {
                 places.push_back(step.state.place.file.name() + ":" + std::to_string(step.state.place.line));
               });
  CHECK(places == Strings{"CMakeLists.txt:4"});
}

TEST_CASE("The versions at which an error starts are a limit") {
  const auto refusing = [](const std::string& condition) {
    return limits_in("if(" + condition + ")\nmessage(FATAL_ERROR no)\nendif()");
  };
  CHECK(refusing("TOOL_VERSION VERSION_LESS 11.8") == Strings{">=11.8"});
  CHECK(refusing("NOT \"${TOOL_VERSION}\" VERSION_GREATER_EQUAL 13.1") == Strings{">=13.1"});
  CHECK(refusing("TOOL_VERSION VERSION_GREATER_EQUAL 13") == Strings{"<13"});
  CHECK(refusing("TOOL_VERSION VERSION_LESS 11 OR TOOL_VERSION VERSION_GREATER 12.6") == Strings{">=11", "<=12.6"});
  CHECK(refusing("TOOL_VERSION VERSION_LESS 12 AND AN_OPTION_THAT_IS_OFF").empty());
  CHECK(refusing("OTHER_VERSION VERSION_LESS 12").empty());
  CHECK(limits_in("if(TOOL_VERSION VERSION_LESS 12)\nmessage(WARNING old)\nendif()").empty());
  CHECK(limits_in(R"cmake(string(REGEX MATCH "[0-9]+[.][0-9]+" short ${TOOL_VERSION})
                          if(short VERSION_GREATER_EQUAL 12.2)
                          elseif(short VERSION_GREATER_EQUAL 11.4)
                          else()
                            message(SEND_ERROR no)
                          endif())cmake") == Strings{">=11.4"});
}

TEST_CASE("A reading ends whatever the files do") {
  const std::string text = GENERATE(
      as<std::string>(), "while(1)\nwhile(1)\nendwhile()\nendwhile()", "function(f)\nf()\nf()\nendfunction()\nf()",
      "include(CMakeLists.txt)", "add_subdirectory(.)", "set(a x)\nwhile(1)\nset(a ${a}${a})\nendwhile()",
      "math(EXPR a \"1 / 0\")\nmath(EXPR a \"2147483647 * 2147483647\")", "set(\"unclosed", "set(a [[unclosed",
      "list(GET a -9 b)\nlist(REMOVE_AT a 4)\nstring(SUBSTRING a 9 9 b)\nstring(REGEX REPLACE a \\\\ b a)",
      "set(a " + replace_all(std::string(5000, 'x'), "x", "${") + ")",
      "if(" + std::string(5000, '(') + std::string(5000, ')') + ")\nendif()",
      replace_all(std::string(5000, 'x'), "x", "if(1)\n"));
  CHECK(seen_in("expect(first)\n" + text).front() == "first");
}

}  // namespace
}  // namespace kitprobe
