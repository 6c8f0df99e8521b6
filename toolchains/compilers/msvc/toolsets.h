#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "toolchains/compilers/compiler.h"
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

// A compiler for each toolset of each instance that has its vcvars64.bat.
std::vector<Compiler> msvc_compilers(const Host& host, const std::vector<VisualStudio>& studios,
                                     const std::vector<WindowsSdk>& sdks);

// From cl's banner, in any language: the one number that reads 19.NN.NNNNN.
std::optional<Version> read_cl_version(std::string_view banner);

// From yvals_core.h, in which MSVC's library refuses older toolkits. Empty where it has no such test.
Version read_least_cuda(std::string_view header);

}  // namespace kitprobe
