// What a build with Microsoft's tools, or with clang-cl, read. They leave other traces than GCC and its linker do.
// docs/windows.md says what each trace rests on.
#pragma once

#include "probe/proof/build_record.h"

namespace kitprobe {

struct MsvcBuild {
  const Files& files;
  const Path& dir;
  std::string_view log;
  const BuildRecord& record;  // for its variables
  Environment environment;    // that it was built in
  std::string configuration;
};

Paths headers_read_by(const MsvcBuild& build);
Paths libraries_read_by(const MsvcBuild& build);

}  // namespace kitprobe
