// Calling the driver's libraries. Only the child process that queries the driver does this.
#pragma once

#include <cstdint>

#include "toolchains/host/host.h"

namespace kitprobe::nvidia {

// The reasons for low clocks that are faults. Idling, the power cap and fixed clocks are not among them.
constexpr std::uint64_t heat_or_power_brake = 0xE8;

// Calls a function of libcuda or NVML, which return 0 on success. Returns -1 if the function is missing.
template <typename... Arguments>
int call(const SharedLibrary& library, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(library.find_symbol(name));
  return function == nullptr ? -1 : function(arguments...);
}

inline std::optional<SharedLibrary> open_nvml(LibraryOpener open_library, const Environment& environment) {
  constexpr bool is_windows = native_syntax == Syntax::windows;
  auto nvml = open_library(Path(is_windows ? "nvml.dll" : "libnvidia-ml.so.1"));
  const Path legacy_nvml = Path(environment.get("ProgramW6432")) / "NVIDIA Corporation/NVSMI/nvml.dll";
  return !nvml && is_windows && legacy_nvml.is_absolute() ? open_library(legacy_nvml) : nvml;
}

// Given no buffer, NVML returns only the number of processes.
inline bool has_compute_processes(const SharedLibrary& nvml, void* device) {
  unsigned processes = 0;
  call(nvml, "nvmlDeviceGetComputeRunningProcesses_v3", device, &processes, static_cast<void*>(nullptr));
  return processes > 0;
}

}  // namespace kitprobe::nvidia
