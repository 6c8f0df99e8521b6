// Querying the driver's two libraries: libcuda, through which programs run kernels, and NVML, which monitors GPUs.
#pragma once

#include <cstdint>

#include "toolchains/host/host.h"

namespace kitprobe::nvidia {

// A number is 0 if the library does not report it.
struct DriverGpu {
  std::string name;
  std::string uuid;
  int major = 0;  // of its compute capability
  int minor = 0;
  std::uint64_t memory_bytes = 0;
  bool is_in_use = false;
  bool is_partitioned = false;  // by MIG
  bool is_throttled = false;
  std::uint64_t uncorrected_errors = 0;
  unsigned link_lanes = 0;
  unsigned most_link_lanes = 0;
};

struct DriverAnswer {
  std::string breakdown;     // how the query ended, if it hung or crashed
  std::string cuda_library;  // the file that was loaded; empty if none was found
  int cuda_error = 0;
  int cuda_version = 0;  // the newest CUDA that the driver supports, such as 12040
  std::vector<DriverGpu> cuda_gpus;
  int node_error = 0;  // errno from opening /dev/nvidiactl

  int nvml_error = 0;
  std::string version;
  std::vector<DriverGpu> nvml_gpus;
  std::vector<unsigned> lost_gpus;  // indexes of the GPUs that NVML counts but cannot reach
  unsigned unlisted_nodes = 0;      // accessible /dev/nvidiaN nodes in excess of NVML's GPU count
};

// Queries the driver in a child process that runs with `environment`. The result is never cached.
DriverAnswer ask_driver(const Host& host, const Environment& environment);

// Runs in that child, and returns the DriverAnswer serialized by text_of.
std::string query_driver(LibraryOpener open_library, const Files& files, const Environment& environment);
std::string text_of(const DriverAnswer& answer);

}  // namespace kitprobe::nvidia
