// Finding the libraries and Python frameworks that a kit may be asked to fit.
#pragma once

#include "toolchains/model/library.h"

namespace kitprobe {

// Every back end's libraries, and those that need no toolkit.
const std::vector<LibraryKind>& library_kinds();
const LibraryKind* find_library_kind(std::string_view name);

// Every library that has both its header and its file, the most favoured first and then the newest. Which toolkit it
// was built for takes a search through a large file, so that is found only for those named in `wanted`.
std::vector<Library> detect_libraries(const Host& host, const Places& program_dirs, const Paths& extra_prefixes,
                                      const std::vector<Toolkit>& toolkits, const Strings& wanted);

// Imports the frameworks in each Python. That gives one entry for each that it has, or one entry with a problem.
std::vector<Framework> detect_frameworks(const Host& host, const Paths& pythons);

// Paddle's wheel has a dnnl.hpp that only includes the real one, which it may lack.
bool has_whole_onednn_headers(const Files& files, const Path& dir);

}  // namespace kitprobe
