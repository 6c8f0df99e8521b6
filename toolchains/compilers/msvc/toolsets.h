#pragma once

#include <vector>

#include "toolchains/compilers/compiler.h"
#include "toolchains/compilers/msvc/visual_studio.h"

namespace kitprobe {

// A compiler for each toolset of each instance that has its vcvars64.bat.
std::vector<Compiler> msvc_compilers(const Host& host, const std::vector<VisualStudio>& studios,
                                     const std::vector<WindowsSdk>& sdks);

// From cl's banner, in any language: the one number that reads 19.NN.NNNNN.
std::optional<Version> read_cl_version(std::string_view banner);

// From yvals_core.h, in which MSVC's library refuses older toolkits. Empty where it has no such test.
Version read_least_cuda(std::string_view header);

}  // namespace kitprobe
