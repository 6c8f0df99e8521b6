#include "tests/unit/windows_machine.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/text.h"

namespace kitprobe {
namespace {

// The #elif is dead, and the comment repeats the test with a stale number.
constexpr std::string_view msvc_host_config = R"(
#if defined(_WIN32)

#if _MSC_VER < {} || _MSC_VER >= {}

#error -- unsupported Microsoft Visual Studio version! Only the versions between 2019 and 2022 (inclusive) are supported! The nvcc flag '-allow-unsupported-compiler' can be used to override this version check; however, using an unsupported host compiler may cause compilation failure or incorrect run time execution. Use at your own risk.

#elif _MSC_VER >= 1910 && _MSC_VER < 1910

#endif /* (_MSC_VER < 1910 || _MSC_VER >= 1950) */

#endif /* _WIN32 */
)";

constexpr std::string_view yvals_core = R"(
#ifndef _ALLOW_COMPILER_AND_STL_VERSION_MISMATCH
#if defined(__CUDACC__) && defined(__CUDACC_VER_MAJOR__)
#if __CUDACC_VER_MAJOR__ < {0} || (__CUDACC_VER_MAJOR__ == {0} && __CUDACC_VER_MINOR__ < {1})
_EMIT_STL_ERROR(STL1002, "Unexpected compiler version, expected CUDA {0}.{1} or newer.");
#endif // ^^^ old CUDA ^^^
#elif defined(__clang__)
#if __clang_major__ < 19
_EMIT_STL_ERROR(STL1000, "Unexpected compiler version, expected Clang 19.0.0 or newer.");
#endif // ^^^ old Clang ^^^
#endif
#endif
)";

constexpr std::string_view yvals_core_to_14_33 = R"(
#if __CUDACC_VER_MAJOR__ < 10      \
    || (__CUDACC_VER_MAJOR__ == 10 \
        && (__CUDACC_VER_MINOR__ < 1 || (__CUDACC_VER_MINOR__ == 1 && __CUDACC_VER_BUILD__ < 243)))
#error STL1002: Unexpected compiler version, expected CUDA 10.1 Update 2 or newer.
#endif // ^^^ old CUDA ^^^
)";

std::string yvals_core_of(int minor) {
  if (minor >= 51) return fmt::format(yvals_core, 13, 2);
  if (minor >= 41) return fmt::format(yvals_core, 12, 4);
  if (minor >= 34) return fmt::format(yvals_core, 11, 6);
  return std::string(minor >= 29 ? yvals_core_to_14_33 : "");
}

std::string host_config_of(const Version& cuda) {
  int first_refused = cuda >= Version{12, 4} ? 1950 : 1940;
  if (cuda >= Version{13, 2}) first_refused = 1960;
  return fmt::format(msvc_host_config, cuda.major() >= 13 ? 1920 : 1910, first_refused);
}

std::string with_crlf(const std::string& text) {
  return replace_all(text, "\n", "\r\n");
}

// The keys that vswhere's entries and state.json have in common.
std::string shared_keys(const Studio& studio) {
  return fmt::format(R"("installationPath": "{}", "installationVersion": "{}")", replace_all(studio.root, "/", R"(\\)"),
                     studio.version);
}

std::string state_of(const Studio& studio) {
  return fmt::format(R"({{{}, "product": {{"id": "Microsoft.VisualStudio.Product.{}"}}, )"
                     R"("catalogInfo": {{"productMilestoneIsPreRelease": "{}"}}{}}})",
                     shared_keys(studio), studio.edition, studio.is_preview ? "True" : "False",
                     studio.is_complete ? "" : R"(, "errors": {"failedPackages": [{"id": "Win11SDK"}]})");
}

}  // namespace

Studio build_tools_2019() {
  return {
      "C:/Program Files (x86)/Microsoft Visual Studio/2019/BuildTools", "16.11.36227.6", {"14.29.30133"}, "BuildTools"};
}

Studio community_2022(Strings toolsets) {
  return {"C:/Program Files/Microsoft Visual Studio/2022/Community", "17.14.37614.0", std::move(toolsets)};
}

Studio enterprise_2026(Strings toolsets) {
  return {"C:/Program Files/Microsoft Visual Studio/18/Enterprise", "18.9.12112.369", std::move(toolsets),
          "Enterprise"};
}

std::string cuda_root(const std::string& release) {
  return "C:/Program Files/NVIDIA GPU Computing Toolkit/CUDA/v" + release;
}

std::string utf16(std::string_view text) {
  std::string bytes;
  for (const char16_t unit : to_utf16(text)) {
    bytes.append({static_cast<char>(unit % 256), static_cast<char>(unit / 256)});
  }
  return bytes;
}

Windows::Windows() : Machine(Syntax::windows) {
  set("SystemRoot", R"(C:\Windows)");
  set("Path", R"(C:\Windows\System32;C:\Windows)");
  set("ProgramFiles", R"(C:\Program Files)");
  set("ProgramFiles(x86)", R"(C:\Program Files (x86))");
  set("ProgramData", R"(C:\ProgramData)");
  set("USERPROFILE", R"(C:\Users\me)");
  set("TEMP", R"(C:\Users\me\AppData\Local\Temp)");
  add_program(cmd, [this](const Command& command) { return answer_as_cmd(command); });
  add_sdk(sdk_root, "10.0.26100.0");
}

void Windows::add_sdk(const std::string& root, const std::string& version) {
  add_file(fmt::format("{}/Include/{}/um/windows.h", root, version));
  add_file(fmt::format("{}/Lib/{}/um/x64/kernel32.Lib", root, version));
}

void Windows::add_toolset(const std::string& root, const Version& toolset) {
  const std::string dir = fmt::format("{}/VC/Tools/MSVC/{}", root, toolset);
  Outcome usage{
      .out = "usage: cl [ option... ] filename... [ /link linkoption... ]\r\n",
      .err = fmt::format("Microsoft (R) C/C++ Optimizing Compiler Version 19.{}.35211 for x64\r\n", toolset.minor())};
  add_program(dir + "/bin/HostX64/x64/cl.exe", [answer = std::move(usage)](const Command&) { return answer; });
  add_file(dir + "/include/yvals_core.h", with_crlf(yvals_core_of(toolset.minor())));
}

void Windows::add_studio(const Studio& studio) {
  studios_.push_back(studio);
  add_program(vswhere, [this](const Command& command) { return answer_as_vswhere(command); });
  add_file(fmt::format("{}/_Instances/{:08x}/state.json", state_files, studios_.size()), state_of(studio));
  add_file(studio.root + "/Common7/Tools/VsDevCmd.bat");
  add_program(studio.root + "/MSBuild/Current/Bin/MSBuild.exe");
  if (studio.toolsets.empty()) return;

  add_file(studio.root + "/VC/Auxiliary/Build/vcvars64.bat");
  add_file(studio.root + "/VC/Auxiliary/Build/Microsoft.VCToolsVersion.default.txt", studio.toolsets[0] + "\r\n");
  for (const std::string& toolset : studio.toolsets) add_toolset(studio.root, Version::parse(toolset).value());
  const std::string bundled = studio.root + "/Common7/IDE/CommonExtensions/Microsoft/CMake";
  add_program(bundled + "/CMake/bin/cmake.exe", prints("cmake version 4.2.3-msvc3\r\n"));
  add_program(bundled + "/Ninja/ninja.exe", prints("1.12.1\r\n"));
}

void Windows::add_cuda(const std::string& root, const Version& version, WindowsLayout layout) {
  const bool is_13 = version.major() >= 13;
  const Behaviour nvcc = nvcc_of({.version = version, .architectures = "75 80 86 89 90"});
  add_program(root + "/bin/nvcc.exe",
              [nvcc](const Command& command) { return Outcome{.out = with_crlf(nvcc(command).out)}; });
  add_program(root + "/nvvm/bin/cicc.exe");
  for (const char* name : {"cudafe++", "ptxas", "fatbinary", "nvlink"}) {
    add_program(fmt::format("{}/bin/{}.exe", root, name));
  }
  add_file(root + "/include/cuda_runtime.h");
  add_file(root + "/include/cuda_runtime_api.h",
           fmt::format("#define CUDART_VERSION  {}\r\n", (version.major() * 1000) + (version.minor() * 10)));
  add_file(root + "/include/crt/host_config.h", with_crlf(host_config_of(version)));
  add_file(root + (layout == WindowsLayout::conda && !is_13 ? "/lib" : "/lib/x64") + "/cudart_static.lib");
  const char* under_bin = layout == WindowsLayout::wheel ? "x86_64" : "x64";
  add_file(fmt::format("{}/bin/{}/cudart64_{}.dll", root, is_13 ? under_bin : "", version.major()));
  if (layout == WindowsLayout::installer) add_dir(root + "/extras/visual_studio_integration/MSBuildExtensions");
}

int Windows::runs_of(std::string_view name) const {
  return static_cast<int>(
      std::ranges::count_if(commands(), [&](const Command& command) { return command.program.name() == name; }));
}

// It hides what it is not asked for.
Outcome Windows::answer_as_vswhere(const Command& command) const {
  Strings entries;
  for (const Studio& studio : studios_) {
    if (studio.is_preview && !has(command.arguments, "-prerelease")) continue;
    if (!studio.is_complete && !has(command.arguments, "-all")) continue;
    if (studio.edition == "BuildTools" && !has(command.arguments, "*")) continue;
    entries.push_back(
        fmt::format(R"({{{}, "productId": "Microsoft.VisualStudio.Product.{}", "isPrerelease": {}, "isComplete": {}}})",
                    shared_keys(studio), studio.edition, studio.is_preview, studio.is_complete));
  }
  return {.out = "[" + join(entries, ",\r\n") + "]\r\n"};
}

// Runs `vcvars64.bat -vcvars_ver=V & echo WORD & set`. Like the real script, it adds to the lists that it is given.
Outcome Windows::answer_as_cmd(const Command& command) const {
  const std::string line = join(command.arguments, " ");
  if (!exists(host.files, command.dir / "vcvars64.bat")) return {.status = 1};
  const std::string toolset(before(after(line, "-vcvars_ver=").value_or(""), " "));
  const Path root = command.dir.parent().parent().parent();
  const std::string tools = (root / "VC/Tools/MSVC" / toolset).native_text();
  const std::string sdk = windows(sdk_root).native_text();

  Environment after_script = command.environment;
  const auto put_in_front = [&](const char* name, const std::string& dirs) {
    const std::string old = after_script.get(name);
    after_script.set(name, old.empty() ? dirs : dirs + ";" + old);
  };
  put_in_front("PATH", fmt::format(R"({}\bin\HostX64\x64;{}\bin\10.0.26100.0\x64)", tools, sdk));
  after_script.set("PATH", fmt::format(R"({};{}\Common7\IDE\CommonExtensions\Microsoft\CMake\Ninja)",
                                       after_script.get("PATH"), root.native_text()));
  put_in_front("INCLUDE", fmt::format(R"({}\include;{}\include\10.0.26100.0\ucrt)", tools, sdk));
  put_in_front("LIB", fmt::format(R"({}\lib\x64;{}\lib\10.0.26100.0\um\x64)", tools, sdk));
  after_script.set("VCToolsVersion", toolset);
  after_script.set("WindowsSDKVersion", R"(10.0.26100.0\)");
  after_script.set("Platform", "x64");
  after_script.set("VCPKG_ROOT", (root / "VC/vcpkg").native_text());
  after_script.set("__VSCMD_PREINIT_PATH", command.environment.get("PATH"));
  for (const auto& [name, value] : vcvars_also_sets) {
    value.empty() ? after_script.unset(name) : after_script.set(name, value);
  }

  const std::string listing = replace_all(join(after_script.assignments(), "\n"), "\nPATH=", "\nPath=");
  const std::string text = with_crlf(fmt::format("[vcvarsall.bat] Environment initialized for: 'x64'\n{}\n{}\n",
                                                 before(after(line, "echo ").value_or(""), "&"), listing));
  return {.out = vcvars_says + (has(command.arguments, "/u") ? utf16(text) : text)};
}

}  // namespace kitprobe
