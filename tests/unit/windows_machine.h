// Installs for a fake Windows host, laid out and answering as the real ones do.
#pragma once

#include "tests/unit/machine.h"

namespace kitprobe {

struct Studio {
  std::string root;
  std::string version;
  Strings toolsets;  // the first is the default; none where the C++ workload is absent
  std::string edition = "Community";
  bool is_preview = false;
  bool is_complete = true;
};

Studio build_tools_2019();
Studio community_2022(Strings toolsets = {"14.44.35207"});
Studio enterprise_2026(Strings toolsets = {"14.51.36231"});

enum class WindowsLayout : std::uint8_t { installer, conda, wheel };

// Where NVIDIA's installer puts a release such as "12.9".
std::string cuda_root(const std::string& release);

// As `cmd /u` writes it.
std::string utf16(std::string_view text);

// Has cmd.exe, the usual variables and a Windows SDK, but no Visual Studio.
class Windows : public Machine {
 public:
  Windows();

  // With its state file, its entry in vswhere's answer, and with C++ tools also CMake 4.2 and Ninja.
  void add_studio(const Studio& studio);
  void add_sdk(const std::string& root, const std::string& version);
  void add_cuda(const std::string& root, const Version& version, WindowsLayout layout = WindowsLayout::installer);
  // Into the default directory.
  void add_cuda(const Version& version) { add_cuda(cuda_root(version.first(2).text()), version); }

  // How many times a program of that name was run.
  int runs_of(std::string_view name) const;

  static constexpr const char* vswhere = "C:/Program Files (x86)/Microsoft Visual Studio/Installer/vswhere.exe";
  static constexpr const char* cmd = "C:/Windows/System32/cmd.exe";
  static constexpr const char* state_files = "C:/ProgramData/Microsoft/VisualStudio/Packages";
  static constexpr const char* sdk_root = "C:/Program Files (x86)/Windows Kits/10";

  std::string vcvars_says;                              // the bytes that every vcvars64.bat prints first
  std::map<std::string, std::string> vcvars_also_sets;  // over its usual variables; an empty value unsets one

 private:
  void add_toolset(const std::string& root, const Version& toolset);
  Outcome answer_as_vswhere(const Command& command) const;
  Outcome answer_as_cmd(const Command& command) const;

  std::vector<Studio> studios_;
};

}  // namespace kitprobe
