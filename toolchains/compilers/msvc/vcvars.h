// The environment in which a toolset builds, as its vcvars64.bat makes it.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "toolchains/compilers/msvc/visual_studio.h"

namespace kitprobe {

struct Vcvars {
  // What the script set, by upper-case name. PATH holds only the directories that it put in front.
  std::map<std::string, std::string> variables;
  Version sdk;
  std::optional<Finding> problem;
};

// Runs the script from a clean base, so that neither a developer prompt nor an odd PATH around kitprobe has a say.
// Nothing is run where the host runs nothing, and a good answer is remembered.
Vcvars capture_vcvars(const Host& host, const VisualStudio& studio, const Toolset& toolset,
                      const std::vector<WindowsSdk>& sdks);

Finding no_windows_sdk();

}  // namespace kitprobe
