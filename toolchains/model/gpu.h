#pragma once

#include <optional>
#include <vector>

#include "toolchains/base/finding.h"
#include "toolchains/host/host.h"

namespace kitprobe {

struct GpuSurvey {
  // What shows that a GPU is there: a device node, NVML or, outside a container, the PCI bus. Empty where none is.
  std::string sign_of_gpu;
  Path driver_library;
  Version driver_version;
  Version cuda_version;  // the newest that the driver implements
  std::vector<Gpu> gpus;
  std::optional<Finding> fault;  // why a GPU that is there cannot be reached

  // Those that CUDA shows to this process.
  std::vector<Gpu> visible() const;
};

GpuSurvey survey_gpus(const Host& host, const Environment& environment);

// Whether a program would meet the same driver and the same GPUs in both environments.
bool reach_same_gpus(const Environment& one, const Environment& other);

bool is_container(const Host& host);

}  // namespace kitprobe
