// The GPUs that AMD's kernel driver describes in sysfs. No library of ROCm is loaded.
#pragma once

#include "toolchains/backends/backend.h"

namespace kitprobe::amd {

struct Node {
  Gpu gpu;           // with no ordinal yet
  std::string id;    // the driver's, which names its files under each process
  Path render_node;  // in /dev/dri
  Path device_dir;   // in sysfs
  int index = 0;     // among the nodes that this process can read, the CPUs' too
};

// In the order of the runtime. As there, a GPU that a container was not given is left out.
std::vector<Node> read_topology(const Host& host);

// Whether some process has memory on that GPU.
bool has_job(const Host& host, const Node& node);

}  // namespace kitprobe::amd
