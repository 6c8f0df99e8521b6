#pragma once

#include <vector>

#include "toolchains/base/lists.h"
#include "toolchains/build_tools/build_tool.h"
#include "toolchains/compilers/compiler.h"
#include "toolchains/model/gpu.h"
#include "toolchains/model/library.h"
#include "toolchains/model/toolkit.h"
#include "toolchains/platforms/distribution.h"

namespace kitprobe {

// What is installed. Each list has the most favoured first, and then the newest.
struct Inventory {
  std::vector<Toolkit> toolkits;
  std::vector<Compiler> compilers;
  std::vector<BuildTool> build_tools;
  std::vector<Library> libraries;
  GpuSurvey gpu;
  std::vector<VisualStudio> visual_studios;
  std::vector<WindowsSdk> windows_sdks;
  std::vector<Framework> frameworks;  // of the Pythons that were named
  std::optional<Distribution> distribution;

  // The compiler that this program is, under any of its names. Null for any other.
  const Compiler* compiler_at(const Files& files, const Path& program) const {
    return first_where(compilers,
                       [&](const Compiler& one) { return !program.empty() && one.answers_to(files, program); });
  }
  // What is wrong with the installs that cannot be used.
  Findings problems() const;
};

}  // namespace kitprobe
