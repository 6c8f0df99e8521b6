// Finding toolkits that are known by the files under their root, and not by running their compiler.
#pragma once

#include "toolchains/backends/vendor.h"

namespace kitprobe {

struct RootHints {
  Strings variables;                  // that name a root
  std::vector<InstallPattern> usual;  // roots
  Strings programs;                   // in a root's bin directory
  Strings landmarks;                  // a root has one of these files
};

// The real path of each root, once. Linux only.
Places find_roots(const Host& host, const ToolkitSearch& search, const RootHints& hints);

// Whether the path is the toolkit's root, its bin directory or its compiler.
bool is_root_or_compiler(const Host& host, const Toolkit& toolkit, const Path& path);

}  // namespace kitprobe
