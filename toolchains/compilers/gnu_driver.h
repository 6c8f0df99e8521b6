// Identifying a GCC or clang.
#pragma once

#include <optional>
#include <string_view>

#include "toolchains/compilers/compiler.h"
#include "toolchains/host/tool_query.h"

namespace kitprobe {

// One run that prints the compiler's macros, its standard library's, and its search directories.
ToolQuery identity_query(const Files& files, const Path& cxx);

// Parses the output of that query. Returns nothing unless it is from a GCC or clang with a C++ library.
std::optional<CompilerFacts> read_identity(const Files& files, const Path& cxx, const Outcome& answer);

// The triple that a driver names in its -v or --version output.
std::string read_target(std::string_view output);

// Whether a file name is that of a C++ driver: g++-12, clang++, x86_64-conda-linux-gnu-c++.
bool is_cxx_driver_name(std::string_view name);

// The possible names of the C driver that goes with a C++ driver, the likeliest first.
Strings c_driver_names(const std::string& cxx_name);

// Identifies a compiler that cannot be run from its installed files. Returns nothing if the install is incomplete.
std::optional<CompilerFacts> identity_from_files(const Host& host, const Path& cxx);

}  // namespace kitprobe
