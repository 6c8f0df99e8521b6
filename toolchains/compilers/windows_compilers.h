// The compilers of Windows: MSVC, and for CPU kits also clang-cl and MinGW-w64.
#pragma once

#include "toolchains/compilers/compiler.h"

namespace kitprobe {

// `toolsets` are the compilers of Visual Studio, best first. They stay in front, unless a pin or CXX names another.
std::vector<Compiler> with_clang_cl_and_mingw(const Host& host, std::vector<Compiler> toolsets, const Places& dirs,
                                              const Paths& pinned);

}  // namespace kitprobe
