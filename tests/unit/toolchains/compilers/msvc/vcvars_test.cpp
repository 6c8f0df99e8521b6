
#include "tests/unit/testing.h"
#include "tests/unit/windows_machine.h"
#include "toolchains/compilers/msvc/toolsets.h"

namespace kitprobe {
namespace {

struct Prompt : Windows {
  Prompt() { add_studio({root, "17.14.37614.0", {"14.44.35207"}}); }

  Compiler only_compiler() const { return scan().compilers.at(0); }
  std::map<std::string, std::string> captured() const { return only_compiler().msvc()->environment; }
  std::string problem() const { return code_of(only_compiler().problem); }

  std::string root = "D:/100% Größe & 工具 (x86)/VS";
  std::string tools = windows(root + "/VC/Tools/MSVC/14.44.35207").native_text();
};

}  // namespace

TEST_CASE_METHOD(Prompt, "what vcvars adds is captured letter for letter, and nothing else") {
  const auto variables = captured();
  Strings names;
  for (const auto& [name, value] : variables) names.push_back(name);
  CHECK(names == Strings{"INCLUDE", "LIB", "PATH", "VCTOOLSVERSION", "WINDOWSSDKVERSION"});
  CHECK(variables.at("PATH") ==
        tools + R"(\bin\HostX64\x64;C:\Program Files (x86)\Windows Kits\10\bin\10.0.26100.0\x64)");
  CHECK(variables.at("INCLUDE").starts_with(tools + R"(\include;)"));
  CHECK(only_compiler().msvc()->sdk == Version{10, 0, 26100, 0});
}

TEST_CASE_METHOD(Prompt, "the script's path is on no command line, where cmd would act on its characters") {
  CHECK(problem() == "none");
  for (const Command& command : commands()) CHECK_FALSE(contains(join(command.arguments, " "), "100%"));
}

TEST_CASE("another developer prompt around kitprobe changes nothing that is captured") {
  Prompt inside;
  inside.set("Path", R"(C:\Old\bin;"C:\Program Files (x86)\Quoted";)" + std::string(9000, 'x'));
  for (const char* name : {"INCLUDE", "LIB", "VSCMD_VER", "VSINSTALLDIR", "CL", "ComSpec"}) inside.set(name, "C:\\Old");
  CHECK(inside.captured() == Prompt().captured());
  for (const Command& command : inside.commands()) {
    if (command.program.name() == "cmd.exe") CHECK_FALSE(contains(join(command.environment.assignments(), " "), "Old"));
  }
}

TEST_CASE_METHOD(Prompt, "a vcvars that prints an error and exits 0 has failed") {
  const std::string error = "[ERROR:vcvars.bat] Toolset directory for version '14.44' was not found.";
  SECTION("as its first words") {
    vcvars_says = utf16(error + "\r\n");
  }
  SECTION("behind an extension's error and an odd number of bytes") {
    vcvars_says = utf16("[ERROR:team_explorer.bat] Directory not found\r\n") + "odd\r\n" + utf16(error + "\r\n");
  }
  const Finding cause = why_no_kit().at(0);
  CHECK(code_of(cause) == "vcvars-failed");
  CHECK(cause.evidence.ends_with(error));
  CHECK(best_kit().is_rejected());
}

TEST_CASE_METHOD(Prompt, "a vcvars that does not do its work has failed, though it says nothing") {
  SECTION("no INCLUDE") {
    vcvars_also_sets = {{"INCLUDE", ""}};
  }
  SECTION("another toolset") {
    vcvars_also_sets = {{"VCToolsVersion", "14.38.33130"}};
  }
  SECTION("it hangs") {
    add_program(cmd, ends(Ending::timed_out));
  }
  SECTION("it ends the shell") {
    add_program(cmd, ends(Ending::exited, 255));
  }
  CHECK(problem() == "vcvars-failed");
}

TEST_CASE_METHOD(Prompt, "an extension's error, and a program's text in another encoding, do no harm") {
  vcvars_says = utf16("[ERROR:team_explorer.bat] Directory not found\r\n") + "FEHLER: ung\x81ltig!\r\n";
  REQUIRE(vcvars_says.size() % 2 == 1);
  CHECK(problem() == "none");
  CHECK(captured() == Prompt().captured());
}

TEST_CASE_METHOD(Prompt, "a vcvars that reports success with no SDK makes no usable compiler") {
  vcvars_also_sets = {{"WindowsSDKVersion", "\\"}};
  CHECK(problem() == "windows-sdk-missing");
}

TEST_CASE_METHOD(Prompt, "vcvars runs again only when the instance or the SDKs have changed") {
  const auto first = captured();
  set("PATH", R"(C:\Elsewhere)");
  CHECK(captured() == first);
  CHECK(runs_of("cmd.exe") == 1);
  add_sdk(sdk_root, "10.0.28000.0");
  captured();
  CHECK(runs_of("cmd.exe") == 2);
  add_file(root + "/Common7/Tools/VsDevCmd.bat", "updated");
  captured();
  CHECK(runs_of("cmd.exe") == 3);
}

TEST_CASE_METHOD(Prompt, "the TEMP of an earlier logon is not taken for a variable of vcvars") {
  const auto first = captured();
  set("TEMP", R"(C:\Users\me\AppData\Local\Temp\2)");
  CHECK(captured() == first);
}

TEST_CASE_METHOD(Prompt, "a failure of vcvars is not remembered") {
  vcvars_also_sets = {{"LIB", ""}};
  CHECK(problem() == "vcvars-failed");
  vcvars_also_sets.clear();
  CHECK(problem() == "none");
}

TEST_CASE("cl's version is read from its banner in any language") {
  for (const char* banner : {"Microsoft (R) C/C++ Optimizing Compiler Version 19.44.35211 for x64",
                             "Microsoft (R) C/C++-Optimierungscompiler Version 19.44.35211 f\x81r x64",
                             "Compilateur d'optimisation Microsoft (R) C/C++ version\37719.44.35211 pour x64",
                             "用于 x64 的 Microsoft (R) C/C++ 优化编译器 19.44.35211 版",
                             "Оптимизирующий компилятор Microsoft (R) C/C++ версии 19.44.35211.1 для x64"}) {
    CHECK(read_cl_version(banner) == Version{19, 44, 35211});
  }
  CHECK_FALSE(read_cl_version("clang version 19.1"));
}

TEST_CASE_METHOD(Prompt, "a cl.exe that cannot start is unusable") {
  add_program(tools + "/bin/Hostx64/x64/cl.exe", ends(Ending::exited, static_cast<int>(0xC0000135)));
  CHECK(problem() == "tool-broken");
  CHECK(contains(only_compiler().problem.value().evidence, "0xC0000135"));
}

}  // namespace kitprobe
