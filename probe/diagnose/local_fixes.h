#pragma once

#include "probe/diagnose/log_reader.h"
#include "toolchains/model/inventory.h"

namespace kitprobe {

// A failed build, with the tools of this machine that it took as far as they are known.
struct FailedBuild {
  const Host& host;
  const Inventory& inventory;
  const LogSummary& log;
  const Toolkit* toolkit;
  const Compiler* compiler;
};

// With a fix that names what is installed here, or what to install. Unchanged where there is no more to say.
Finding with_local_fix(const FailedBuild& failed, Finding finding);

}  // namespace kitprobe
