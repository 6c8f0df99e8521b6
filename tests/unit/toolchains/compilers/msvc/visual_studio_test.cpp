#include "tests/unit/testing.h"
#include "tests/unit/windows_machine.h"

namespace kitprobe {
namespace {

std::vector<VisualStudio> studios_of(const Windows& machine) {
  return machine.scan().visual_studios;
}

VisualStudio only_studio(const Windows& machine) {
  const auto studios = studios_of(machine);
  REQUIRE(studios.size() == 1);
  return studios[0];
}

Strings labels_of(const Windows& machine) {
  return map_to(studios_of(machine), &VisualStudio::label);
}

Strings kit_names(const Windows& machine) {
  return map_to(machine.kits(), &Kit::name);
}

}  // namespace

TEST_CASE_METHOD(Windows, "the Build Tools of 2019 are found once, with their script, compiler and build tools") {
  add_studio(build_tools_2019());
  const Path root = windows(build_tools_2019().root);
  const VisualStudio studio = only_studio(*this);
  CHECK(studio.label() == "Visual Studio 2019 BuildTools");
  CHECK(studio.provenance.found_by == Strings{"vswhere", "installer state", "default folder"});
  CHECK(studio.vcvars64 == root / "VC/Auxiliary/Build/vcvars64.bat");
  CHECK(scan().problems().empty());

  const Kit kit = best_kit();
  CHECK(kit.name == "cpu-msvc14.29");
  CHECK(kit.findings.empty());
  CHECK(kit.compiler.cxx == root / "VC/Tools/MSVC/14.29.30133/bin/Hostx64/x64/cl.exe");
  CHECK(kit.cmake.path == studio.cmake);
  CHECK(kit.build_program.path == studio.ninja);
}

TEST_CASE_METHOD(Windows, "of three toolsets, the one that vcvars would take comes first, and then the newest") {
  const Studio studio = community_2022({"14.44.35207", "14.29.30133", "14.38.33130"});
  add_studio(studio);
  CHECK(kit_names(*this) == Strings{"cpu-msvc14.44", "cpu-msvc14.38", "cpu-msvc14.29"});
  const std::string scripts = studio.root + "/VC/Auxiliary/Build";
  add_file(scripts + "/Microsoft.VCToolsVersion.v143.default.txt", "\xEF\xBB\xBF" + studio.toolsets[2] + " \r\n");
  CHECK(kit_names(*this) == Strings{"cpu-msvc14.38", "cpu-msvc14.44", "cpu-msvc14.29"});
  add_file(scripts + "/Microsoft.VCToolsVersion.v143.default.txt", "14.40.33807\r\n");  // since removed
  CHECK(best_kit().name == "cpu-msvc14.44");
}

TEST_CASE_METHOD(Windows, "2026 keeps its own default when the v143 tools are added to it") {
  add_studio(enterprise_2026({"14.51.36231", "14.44.35207"}));
  add_file(enterprise_2026().root + "/VC/Auxiliary/Build/Microsoft.VCToolsVersion.v143.default.txt", "14.44.35207");
  CHECK(labels_of(*this) == Strings{"Visual Studio 2026 Enterprise"});
  CHECK(kit_names(*this) == Strings{"cpu-msvc14.51", "cpu-msvc14.44"});
}

TEST_CASE_METHOD(Windows, "a toolset's directory with no cl.exe for x64 is no toolset") {
  add_studio(community_2022());
  add_program(community_2022().root + "/VC/Tools/MSVC/14.40.33807/bin/Hostx86/x86/cl.exe");
  CHECK(map_to(only_studio(*this).toolsets, &Toolset::version) == std::vector{Version{14, 44, 35207}});
}

TEST_CASE_METHOD(Windows, "a preview ranks behind a release, however new it is") {
  add_studio(community_2022());
  add_studio({.root = "C:/Program Files/Microsoft Visual Studio/18/Insiders",
              .version = "18.10.12201.1",
              .toolsets = {"14.52.36400"},
              .is_preview = true});
  CHECK(kit_names(*this) == Strings{"cpu-msvc14.44", "cpu-msvc14.52"});
  remove(vswhere);
  CHECK(studios_of(*this).at(0).is_preview);
  remove(state_files);
  CHECK(studios_of(*this).at(0).is_preview);
}

TEST_CASE_METHOD(Windows, "the toolset of the developer prompt around kitprobe comes first") {
  add_studio(community_2022({"14.44.35207", "14.38.33130"}));
  set("VCToolsInstallDir", R"(c:\program files\microsoft visual studio\2022\community\vc\tools\msvc\14.38.33130\)");
  CHECK(best_kit().name == "cpu-msvc14.38");
}

TEST_CASE_METHOD(Windows, "an instance on another drive is found by vswhere, and without it by its state file") {
  const std::string root = "D:/Größe (x86) & [mehr]/VS";
  add_studio({root, "17.14.37614.0", {"14.44.35207"}});
  Strings sources{"installer state"};
  SECTION("vswhere alone") {
    remove(state_files);
    sources = {"vswhere"};
  }
  SECTION("no vswhere") {
    remove(vswhere);
  }
  SECTION("a vswhere too old for its flags") {
    add_program(vswhere, [](const Command&) { return Outcome{.status = 87, .out = "Error 0x57: Unknown parameter"}; });
  }
  SECTION("a vswhere that hangs") {
    add_program(vswhere, ends(Ending::timed_out));
  }
  SECTION("state files that the registry has moved") {
    const std::string state = read_text(host.files, windows(state_files) / "_Instances/00000001/state.json").value();
    remove(vswhere);
    remove(state_files);
    add_file("D:/Cache/_Instances/1a2b3c4d/state.json", state);
    set_registry(R"(HKLM\SOFTWARE\Microsoft\VisualStudio\Setup)", "CachePath", R"(D:\Cache)");
  }
  CHECK(only_studio(*this).provenance.found_by == sources);
  CHECK(only_studio(*this).root.text() == root);
  CHECK(best_kit().findings.empty());
}

TEST_CASE_METHOD(Windows, "with no installer at all, the default directories give the instances, newest first") {
  for (const Studio& studio : {build_tools_2019(), community_2022(), enterprise_2026()}) add_studio(studio);
  remove(vswhere);
  remove(state_files);
  add_dir("C:/Program Files (x86)/Microsoft Visual Studio/2017/Community/Common7");  // left by an uninstall
  CHECK(labels_of(*this) ==
        Strings{"Visual Studio 2026 Enterprise", "Visual Studio 2022 Community", "Visual Studio 2019 BuildTools"});
  CHECK(kit_names(*this) == Strings{"cpu-msvc14.51", "cpu-msvc14.44", "cpu-msvc14.29"});
}

TEST_CASE_METHOD(Windows, "a damaged state file, or one whose instance is gone, is passed over") {
  add_studio(community_2022());
  add_studio(build_tools_2019());
  remove(build_tools_2019().root);
  for (const char* text :
       {"", "{\"installationPath\": ", "[1]", R"({"installationPath": 7, "product": [], "errors": 1})"}) {
    add_file(std::string(state_files) + "/_Instances/bad/state.json", text);
    CHECK(labels_of(*this) == Strings{"Visual Studio 2022 Community"});
  }
}

TEST_CASE_METHOD(Windows, "a release later than kitprobe knows builds with Ninja, and has no generator of its own") {
  add_studio({"C:/Program Files/Microsoft Visual Studio/19/Community", "19.0.100.1", {"14.60.40000"}});
  CHECK(labels_of(*this) == Strings{"Visual Studio 19 Community"});
  CHECK(best_kit().findings.empty());
  CHECK(codes_of(why_no_kit({.generator = Generator::visual_studio})) == Strings{"generator-missing"});
}

TEST_CASE_METHOD(Windows, "with no Visual Studio the workload to install is named") {
  CHECK(kits().empty());
  const Finding cause = why_no_kit().at(0);
  CHECK(code_of(cause) == "compiler-missing");
  CHECK(contains(cause.fix, "Microsoft.VisualStudio.Workload.VCTools"));
}

TEST_CASE_METHOD(Windows, "an instance with no C++ workload names the component, and is an error only when alone") {
  add_studio(community_2022({}));
  const Finding cause = why_no_kit().at(0);
  CHECK(code_of(cause) == "vs-cpp-tools-missing");
  CHECK(cause.is_error());
  CHECK(contains(cause.fix, "Microsoft.VisualStudio.Component.VC.Tools.x86.x64"));

  add_studio(build_tools_2019());
  CHECK(best_kit().findings.empty());
  CHECK_FALSE(scan().problems().at(0).is_error());
}

TEST_CASE_METHOD(Windows, "a cl.exe with no vcvars64.bat makes no kit") {
  add_studio(community_2022());
  remove(community_2022().root + "/VC/Auxiliary/Build/vcvars64.bat");
  CHECK(kits().empty());
  CHECK(contains(why_no_kit().at(0).evidence, "has no vcvars64.bat"));
}

TEST_CASE_METHOD(Windows, "an unfinished install is reported, and its compiler is still offered") {
  Studio studio = community_2022();
  studio.is_complete = false;
  add_studio(studio);
  SECTION("by vswhere") {
    remove(state_files);
  }
  SECTION("by its state file") {
    remove(vswhere);
  }
  CHECK(codes_of(scan().problems()) == Strings{"vs-install-incomplete"});
  CHECK_FALSE(best_kit().is_rejected());
  remove(studio.root + "/VC");
  CHECK(codes_of(why_no_kit()) == Strings{"vs-install-incomplete"});
}

TEST_CASE_METHOD(Windows, "the SDKs that can link are listed newest first, from the registry and the usual directory") {
  add_sdk("D:/Kits/10", "10.0.28000.0");
  add_sdk(sdk_root, "10.0.9600.0");
  add_file(std::string(sdk_root) + "/Include/10.0.10240.0/ucrt/stdio.h");
  set_registry(R"(HKLM\SOFTWARE\WOW6432Node\Microsoft\Windows Kits\Installed Roots)", "KitsRoot10", R"(D:\Kits\10\)");
  set_registry(R"(HKLM\SOFTWARE\Microsoft\Windows Kits\Installed Roots)", "KitsRoot10",
               R"(C:\PROGRAM FILES (X86)\Windows Kits\10\)");
  CHECK(map_to(scan().windows_sdks, &WindowsSdk::version) ==
        std::vector<Version>{{10, 0, 28000, 0}, {10, 0, 26100, 0}, {10, 0, 9600, 0}});
}

TEST_CASE_METHOD(Windows, "with no SDK every kit is rejected, and the component is named once") {
  add_studio(community_2022({"14.44.35207", "14.38.33130"}));
  remove(std::string(sdk_root) + "/Lib");
  CHECK(best_kit().is_rejected());
  CHECK(codes_of(scan().problems()) == Strings{"windows-sdk-missing"});
  CHECK(contains(why_no_kit().at(0).fix, "Windows11SDK"));
}

TEST_CASE_METHOD(Windows, "an instance's clang-cl and its MSBuild files for CUDA are listed") {
  const Studio studio = community_2022();
  add_studio(studio);
  add_program(studio.root + "/VC/Tools/Llvm/x64/bin/clang-cl.exe");
  for (const char* name : {"CUDA 12.9.props", "CUDA 12.9.targets", "CUDA 12.9.Version.props", "masm.props"}) {
    add_file(studio.root + "/MSBuild/Microsoft/VC/v170/BuildCustomizations/" + name);
  }
  CHECK(only_studio(*this).clang_cl.name() == "clang-cl.exe");
  CHECK(only_studio(*this).cuda_integrations == std::vector{Version{12, 9}});
}

TEST_CASE_METHOD(Windows, "the generator takes the first CMake that can name the toolset to it") {
  add_studio(community_2022({"14.38.33130", "14.29.30133", "14.44.35207"}));
  const auto cmake_for = [&](const std::string& toolset, const std::string& on_path) {
    add_cmake("C:/Windows/cmake.exe", on_path);
    const Kit kit = best_kit({.compiler = compiler("msvc@" + toolset), .generator = Generator::visual_studio});
    return kit.cmake.version.value().first(2).text();
  };
  CHECK(cmake_for("14.38", "3.21.0") == "3.21");
  CHECK(cmake_for("14.29", "3.24.4") == "4.2");
  CHECK(cmake_for("14.29", "3.25.0") == "3.25");
  CHECK(cmake_for("14.44", "3.28.6") == "4.2");
  CHECK(cmake_for("14.44", "3.29.0") == "3.29");
}

}  // namespace kitprobe
