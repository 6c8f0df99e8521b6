#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "toolchains/compilers/compiler.h"
#include "toolchains/compilers/msvc/visual_studio.h"

namespace kitprobe {

struct Vcvars {
  // The variables that vcvars64.bat set, by upper-case name. PATH holds only the directories that it prepended.
  std::map<std::string, std::string> variables;
  Version sdk;
  std::optional<Finding> problem;
};

// Runs vcvars64.bat in a clean environment, so that a developer prompt or an unusual PATH cannot affect the result. A
// successful result is cached. Returns an empty result on a host that cannot run programs.
Vcvars capture_vcvars(const Host& host, const VisualStudio& studio, const Toolset& toolset,
                      const std::vector<WindowsSdk>& sdks);

// A compiler for each toolset of each instance that has its vcvars64.bat.
std::vector<Compiler> msvc_compilers(const Host& host, const std::vector<VisualStudio>& studios,
                                     const std::vector<WindowsSdk>& sdks);

// Finds the version 19.NN.NNNNN in cl's banner, which may be in any language.
std::optional<Version> read_cl_version(std::string_view banner);

// The oldest "CUDA" or "Clang" that MSVC's library accepts, from the text of yvals_core.h. Empty if it has no such
// check.
Version read_least_version(std::string_view header, const std::string& compiler);

}  // namespace kitprobe
