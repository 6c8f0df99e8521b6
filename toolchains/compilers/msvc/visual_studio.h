// Finding Visual Studio (2017 and later) and the Windows SDKs. This uses no Windows API, so it builds everywhere.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolchains/base/finding.h"
#include "toolchains/host/host.h"
#include "toolchains/platforms/places.h"

namespace kitprobe {

constexpr std::string_view install_visual_studio =
    "Install Visual Studio or its Build Tools: `winget install Microsoft.VisualStudio.2022.BuildTools --override "
    "\"--passive --wait --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended\"`.";

struct Toolset {
  Version version;  // as its directory is named, such as 14.44.35207
  Path dir;
  Path cl;
  bool is_default = false;  // the one that vcvars selects by default
};

struct VisualStudio {
  Path root;
  Version version;
  std::string edition;
  bool is_preview = false;
  bool is_complete = true;
  Provenance provenance;

  // Each path is empty where the instance lacks that part.
  Path vcvars64;
  std::vector<Toolset> toolsets;  // those with a cl.exe for x64, newest first
  Path cmake;
  Path ninja;
  Path clang_cl;
  Path msbuild;
  std::vector<Version> cuda_integrations;  // the CUDA releases whose MSBuild files are installed in it
  std::optional<Finding> problem;

  // Such as "Visual Studio 2022 BuildTools".
  std::string label() const;
};

struct WindowsSdk {
  Version version;
  Path root;
};

// The year in a release's name, such as 2022 for 17. Returns nothing for an unknown release.
std::optional<int> year_of_visual_studio(int major);

// Newest first. Asks vswhere, the installer's state files and the default directories, since any may be missing.
std::vector<VisualStudio> locate_visual_studios(const Host& host);

// Fills in the toolsets, bundled tools and `problem` of a located instance from its files.
void read_instance(const Files& files, VisualStudio& studio);

// The SDKs that are complete enough to link a program, newest first.
std::vector<WindowsSdk> detect_windows_sdks(const Host& host);

}  // namespace kitprobe
