// Finding the libraries and Python frameworks that a kit may be required to work with.
#pragma once

#include "toolchains/model/library.h"

namespace kitprobe {

// Every back end's libraries, and those that need no toolkit.
const std::vector<LibraryKind>& library_kinds();
const LibraryKind* find_library_kind(std::string_view name);

// Every library that has both a header and a binary, sorted by priority and then newest first. `cuda_major` takes a
// search through a large file, so it is filled in only for the libraries in `wanted`.
std::vector<Library> detect_libraries(const Host& host, const Places& program_dirs, const Paths& extra_prefixes,
                                      const std::vector<Toolkit>& toolkits, const Strings& wanted);

// Imports the frameworks in each Python. Returns an entry for each framework, or one with a problem if there is none.
std::vector<Framework> detect_frameworks(const Host& host, const Paths& pythons);

// Paddle's wheel has a dnnl.hpp that only includes the real header, which may be missing.
bool has_whole_onednn_headers(const Files& files, const Path& dir);

}  // namespace kitprobe
