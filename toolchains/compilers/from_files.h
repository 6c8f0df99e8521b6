#pragma once

#include "toolchains/compilers/compiler.h"

namespace kitprobe {

// What a GCC or clang would say of itself, as far as the files of its install tell. Nothing where parts are missing.
std::optional<CompilerFacts> identity_from_files(const Host& host, const Path& cxx);

}  // namespace kitprobe
