#include "tests/unit/testing.h"
#include "tests/unit/windows_machine.h"

namespace kitprobe {
namespace {

Strings objections(const Version& cuda, const std::string& toolset) {
  Windows machine;
  machine.add_studio(enterprise_2026({toolset + ".30000"}));
  machine.add_cuda(cuda);
  return codes_of(machine.best_kit().findings);
}

}  // namespace

TEST_CASE("a toolkit accepts the toolsets that its header's test does, whatever its message and comment say") {
  CHECK(objections({12, 2, 140}, "14.39").empty());
  CHECK(objections({12, 2, 140}, "14.40") == Strings{"msvc-too-new"});
  CHECK(objections({12, 9, 86}, "14.16").empty());
  CHECK(objections({13, 0, 88}, "14.16") == Strings{"host-compiler-too-old"});
  CHECK(objections({13, 0, 88}, "14.20").empty());
  CHECK(objections({13, 0, 88}, "14.50") == Strings{"msvc-too-new"});
  CHECK(objections({13, 2, 51}, "14.51").empty());
}

TEST_CASE("a toolset's library refuses older toolkits, in either wording of its header") {
  CHECK(objections({11, 5, 119}, "14.33").empty());
  CHECK(objections({10, 0, 130}, "14.33") == Strings{"msvc-stl-needs-newer-cuda"});
  CHECK(objections({11, 5, 119}, "14.34") == Strings{"msvc-stl-needs-newer-cuda"});
  CHECK(objections({12, 4, 131}, "14.44").empty());
  CHECK(objections({12, 3, 107}, "14.44") == Strings{"msvc-too-new", "msvc-stl-needs-newer-cuda"});
}

TEST_CASE_METHOD(Windows, "where the default toolset fails a gate, the newest older one that passes is chosen") {
  add_studio(enterprise_2026({"14.51.36231", "14.44.35207", "14.39.33519", "14.29.30133"}));
  for (const Version& version : {Version{11, 8, 89}, Version{12, 9, 86}, Version{13, 2, 51}}) add_cuda(version);
  CHECK(best_kit().name == "cuda13.2-msvc14.51");
  CHECK(best_kit({.cuda = cuda("12.9")}).name == "cuda12.9-msvc14.44");
  CHECK(best_kit({.cuda = cuda("11.8")}).name == "cuda11.8-msvc14.39");
}

TEST_CASE_METHOD(Windows, "C++20 in CUDA sources needs Visual Studio 2022, though 2019 has it for C++") {
  add_studio(build_tools_2019());
  add_cuda({12, 4, 131});
  CHECK(codes_of(why_no_kit({.standard = 20})) == Strings{"host-compiler-too-old"});
  CHECK(why_no_kit({.cuda = cuda("none"), .standard = 20}).empty());
  add_studio(community_2022({"14.30.30705"}));
  CHECK(best_kit({.standard = 20}).name == "cuda12.4-msvc14.30");
}

TEST_CASE_METHOD(Windows, "a TEMP with a space is a warning for a CUDA kit") {
  add_studio(community_2022());
  add_cuda({13, 0, 88});
  set("TEMP", R"(C:\Users\Jane Doe\AppData\Local\Temp)");
  CHECK(codes_of(best_kit().findings) == Strings{"path-unsupported"});
  CHECK_FALSE(best_kit().is_rejected());
  CHECK(best_kit({.cuda = cuda("none")}).findings.empty());
}

TEST_CASE_METHOD(Windows, "a pinned toolset that fails is refused, and the fix is a toolset, never an override") {
  add_studio(enterprise_2026());
  add_cuda({12, 9, 86});
  const Requirements wanted{.compiler = compiler("msvc@14.51")};
  CHECK(contains(why_no_kit(wanted).at(0).fix, "Add an older MSVC toolset"));
  add_studio(community_2022());
  CHECK(best_kit(wanted).is_rejected());
  const Findings causes = why_no_kit(wanted);
  CHECK(codes_of(causes) == Strings{"msvc-too-new", "msvc-stl-needs-newer-cuda"});
  for (const Finding& cause : causes) CHECK(cause.fix.ends_with("cl.exe: `kitprobe setup --compiler msvc@14.44`."));
}

TEST_CASE_METHOD(Windows, "a toolset is pinned by the path of its cl.exe, in any spelling") {
  add_studio(community_2022({"14.44.35207", "14.38.33130"}));
  const std::string dir = windows(community_2022().root + "/VC/Tools/MSVC/14.38.33130/bin/Hostx64/x64").native_text();
  set("PATH", dir);
  for (const std::string& pin : {uppercase(dir) + "\\CL.EXE", dir + "\\cl", std::string("cl")}) {
    CAPTURE(pin);
    const Kit kit = best_kit({.compiler = compiler(pin)});
    CHECK(kit.name == "cpu-msvc14.38");
    CHECK_FALSE(kit.is_rejected());
  }
}

TEST_CASE_METHOD(Windows, "with no Ninja, the generator is that of the toolset's instance") {
  add_studio(enterprise_2026({"14.44.35207"}));
  remove(enterprise_2026().root + "/Common7/IDE/CommonExtensions/Microsoft/CMake/Ninja");
  CHECK(best_kit().generator == Generator::vs2026);
  CHECK(best_kit().findings.empty());
  CHECK(codes_of(why_no_kit({.generator = Generator::vs2022})) == Strings{"generator-missing"});
}

TEST_CASE_METHOD(Windows, "the generator of 2026 passes over a CMake that is too old for it") {
  add_studio(enterprise_2026());
  add_cmake("C:/Tools/cmake.exe", "3.31.6");
  set("PATH", R"(C:\Tools)");
  CHECK(best_kit().cmake.version == Version{3, 31, 6});
  CHECK(best_kit({.generator = Generator::visual_studio}).cmake.version == Version{4, 2, 3});
}

}  // namespace kitprobe
