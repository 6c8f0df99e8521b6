// What a build with Microsoft's tools, or with clang-cl, read. They leave other traces than GCC and its linker do.
//
// Microsoft's own tools have never run kitprobe's suite. CMake's file API and nvcc's trace have been tested under Wine.
// The rest is assumed from public build logs and build trees:
//
// - cl.exe prints 19.NN.NNNNN in its banner, and _MSC_FULL_VER is the same number. Seen in banners in several
//   languages, and in nvcc's and CMake's logs. If it is wrong, the toolset is listed as broken, or `identity` fails.
// - link.exe searches each /LIBPATH in order, and then LIB. Microsoft's manual says so, and lld-link does so. If it is
//   wrong, the linker's own list of libraries still counts.
// - link.exe /VERBOSE:LIB prints each library's path on a line of its own. Seen in English and Chinese logs, and in a
//   Japanese sample. If it is wrong, the link commands and the tracking logs still count.
// - MSBuild passes nvcc's trace on, indented. Seen in the CMakeConfigureLog.yaml of three projects, with CUDA 13.0 to
//   13.3. If it is wrong, `identity` fails.
// - MSBuild lists the files that were read in *.read.1*.tlog, in UTF-16, except those under AppData. Seen in MSBuild's
//   source, and in four build trees of Visual Studio 2022 and 2026. If it is wrong, builds are not cached, and
//   `identity` relies on /VERBOSE:LIB.
// - vcvars64.bat sets the variables that tests/windows/stand_ins/vcvars64.bat does. Seen in the output of `set` under
//   Visual Studio 17.10 and 18.4. If it is wrong, the finding is `vcvars-failed`.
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
