#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "toolchains/base/path.h"
#include "toolchains/base/version.h"
#include "toolchains/host/environment.h"
#include "toolchains/host/processes.h"

namespace kitprobe {

// Zero where NVML does not tell.
struct GpuHealth {
  bool is_throttled = false;
  std::uint64_t uncorrected_errors = 0;
  unsigned link_lanes = 0;
  unsigned most_link_lanes = 0;
};

struct Gpu {
  std::string name;
  std::string uuid;
  Version compute_capability;
  std::uint64_t memory_bytes = 0;
  std::optional<int> ordinal;  // CUDA's number for it; none where CUDA does not show it to this process
  bool is_in_use = false;      // by some job, as far as NVML tells
  GpuHealth health;
};

// What the driver's two libraries said.
struct DriverAnswer {
  std::string breakdown;  // how the query ended, if it hung or crashed

  Path cuda_library;  // the file that the loader took; empty where there is none
  std::optional<int> cuda_error;
  Version cuda_version;  // the newest CUDA that it implements
  std::vector<Gpu> cuda_gpus;

  std::errc node_error{};  // of opening /dev/nvidiactl
  std::optional<int> nvml_error;
  Version version;
  std::vector<Gpu> nvml_gpus;
};

class Driver {
 public:
  virtual ~Driver() = default;

  // What a program started with `environment` would be told. Never cached.
  virtual DriverAnswer query(const Environment& environment, Seconds deadline) const = 0;
};

// For a search that has no need of the GPUs. Waking the driver is its slowest part.
class SilentDriver : public Driver {
 public:
  DriverAnswer query(const Environment&, Seconds) const override { return {}; }
};

}  // namespace kitprobe
