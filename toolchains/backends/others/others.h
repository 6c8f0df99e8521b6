// The vendors whose toolkits kitprobe finds and lists, but builds nothing with.
#pragma once

#include "toolchains/backends/backend.h"
#include "toolchains/backends/roots.h"

namespace kitprobe::others {

// All that is known of one of them.
struct Row {
  std::string backend;
  std::string vendor;
  std::string title;
  std::string product;

  RootHints roots;
  std::string version_file;    // under the root
  std::string version_marker;  // in lower case; the version is the first one after it
  std::string compiler;        // under the root
  // Where the compiler is a download of its own: variables that name that, and a file that only it has.
  Strings compiler_variables;
  std::string compiler_landmark;
  // $ROOT is the root, and $COMPILER_ROOT that of the compiler.
  Settings environment;
  std::vector<InstallPattern> imitations;  // of CUDA, other than those under the root

  std::string node_prefix;  // under /dev, where each device has a numbered node
  // Otherwise: the one node of all devices, and the pattern of each one's directory in sysfs.
  std::string shared_node;
  std::string device_dirs;
  std::string driver_version_file;
};

using Table = std::array<Row, 3>;
const Table& table();

std::vector<const Backend*> backends();

}  // namespace kitprobe::others
