// clang as a device compiler, for CUDA or for HIP.
#pragma once

#include "toolchains/backends/backend.h"

namespace kitprobe {

// From the output of -v.
CompilerTrace read_clang_trace(const Files& files, std::string_view build_log);

Architectures architectures_in_clang_flags(const Strings& flags);

std::string why_clang_refuses_flags(const Host& host, const Kit& kit, const Strings& flags);

// The toolkit's programs and libraries that clang calls on.
CalledFiles files_called_by_clang(const Host& host, const Toolkit& toolkit, const Path& host_compiler);

// As one value of CMake's flag variables, which a shell reads.
std::string flags_text(const Strings& flags);

}  // namespace kitprobe
