// What the driver's two libraries say: libcuda, through which programs run kernels, and NVML, which monitors GPUs.
#pragma once

#include <cstdint>

#include "toolchains/host/host.h"
#include "toolchains/host/shared_library.h"

namespace kitprobe::nvidia {

// A number is 0 where the library does not tell it.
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
  std::string cuda_library;  // the file that the loader took; empty where there is none
  int cuda_error = 0;
  int cuda_version = 0;  // the newest that it implements, such as 12040
  std::vector<DriverGpu> cuda_gpus;
  int node_error = 0;  // errno, of opening /dev/nvidiactl

  int nvml_error = 0;
  std::string version;
  std::vector<DriverGpu> nvml_gpus;
  std::vector<unsigned> lost_gpus;  // NVML's indexes of those that it counts and cannot reach
  unsigned unlisted_nodes = 0;      // how many more /dev/nvidiaN this process is allowed to open than NVML has GPUs
};

// Asks in a child process what a program started with `environment` would be told. It is never cached.
DriverAnswer ask_driver(const Host& host, const Environment& environment);

// The child's side of that, and the text in which it answers.
std::string query_driver(LibraryOpener open_library, const Files& files, const Environment& environment);
std::string text_of(const DriverAnswer& answer);

}  // namespace kitprobe::nvidia
