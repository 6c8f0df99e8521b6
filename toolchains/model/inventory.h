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

// What is installed. Each list is sorted by priority, and then newest first.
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

  // The compiler that has `program` as one of its names, or null.
  const Compiler* compiler_at(const Files& files, const Path& program) const {
    return first_where(compilers,
                       [&](const Compiler& one) { return !program.empty() && one.answers_to(files, program); });
  }
  // The problems of the installs that cannot be used.
  Findings problems() const {
    Findings found;
    const auto gather = [&](const auto& installs) {
      for (const auto& install : installs) {
        if (install.problem) add_once(found, *install.problem);
      }
    };
    gather(visual_studios);
    gather(toolkits);
    gather(compilers);
    gather(build_tools);
    return found;
  }
};

}  // namespace kitprobe
