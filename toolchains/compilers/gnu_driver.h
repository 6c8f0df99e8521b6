// Asking a GCC or clang what it is.
#pragma once

#include <optional>
#include <string_view>

#include "toolchains/compilers/compiler.h"
#include "toolchains/host/tool_query.h"

namespace kitprobe {

// One run that prints the compiler's macros, its standard library's, and its search directories.
ToolQuery identity_query(const Files& files, const Path& cxx);

// Nothing if the answer is not that of a GCC or clang for Linux with a C++ library.
std::optional<CompilerFacts> read_identity(const Files& files, const Outcome& answer);

// Whether a file name is that of a C++ driver: g++-12, clang++, x86_64-conda-linux-gnu-c++.
bool is_cxx_driver_name(std::string_view name);

// The names that the C driver beside a C++ driver may have, the likeliest first.
Strings c_driver_names(const std::string& cxx_name);

// What a GCC or clang would say of itself, as far as the files of its install tell. Nothing where parts are missing.
std::optional<CompilerFacts> identity_from_files(const Host& host, const Path& cxx);

}  // namespace kitprobe
