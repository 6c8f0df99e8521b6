#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe::nvidia {
namespace {

// The fix for a wrongly loaded driver library, naming the setting that probably leads to it.
std::string how_to_unload(const Host& host, const Environment& environment, const Path& library) {
  if (host.is_windows()) return fmt::format("Remove {}, and install the driver again.", library);
  for (const Path& dir : environment.paths("LD_LIBRARY_PATH")) {
    if (same_file(host.files, dir / "libcuda.so.1", library)) return fmt::format("Take {} off LD_LIBRARY_PATH.", dir);
  }
  return fmt::format("Take {} out of /etc/ld.so.conf.d and run `ldconfig`; look at LD_PRELOAD too.", library.parent());
}

std::string architecture_flag(const GpuSurvey& survey) {
  const auto own = map_to(survey.gpus, [](const Gpu& gpu) { return Architecture::of(gpu.compute_capability); });
  return fmt::format("`--arch {}`, or CMAKE_CUDA_ARCHITECTURES={} in a preset of your own",
                     text_of(normalized(own), ","), text_of(normalized(own), ";"));
}

Finding no_device(const Host& host, const Environment& environment, const std::string& evidence) {
  if (const auto chosen = environment.find("CUDA_VISIBLE_DEVICES"); chosen && has_kernel_module(host)) {
    return {Code::devices_hidden, fmt::format("CUDA_VISIBLE_DEVICES is \"{}\", which leaves CUDA no GPU.", *chosen),
            evidence, "Unset CUDA_VISIBLE_DEVICES or correct it; under a scheduler, ask for a GPU."};
  }
  if (!has_kernel_module(host)) return general_finding(Code::driver_not_loaded, evidence);
  return {Code::cuda_error, "The driver is loaded, but shows CUDA no GPU.", evidence,
          host.is_windows() ? "Check the card's status in Device Manager."
                            : "Check that this user, and this container, may open /dev/nvidia*."};
}

Finding mismatched_driver(const Host& host, const Environment& environment, const GpuSurvey& survey, int error,
                          const std::string& evidence) {
  const Path& library = survey.driver_library;
  if (!contains(library.text(), "compat")) {
    return general_finding(Code::driver_library_mismatch, evidence)
        .saying(fmt::format("{} is not of the loaded kernel module's version.", library));
  }
  const std::string fix = how_to_unload(host, environment, library);
  if (error == cuda_error::compat_not_supported) {
    return {Code::compat_unsupported_gpu, fmt::format("This GPU may not use the compatibility driver {}.", library),
            evidence, fix};
  }
  return {
      Code::compat_driver_too_old,
      fmt::format("The compatibility driver {} hides the machine's own, and does not fit its kernel module.", library),
      evidence, fix};
}

Finding unified_memory_fault(const Host& host, const std::string& evidence) {
  if (!exists(host.files, host.path("/dev/nvidia-uvm"))) {
    return general_finding(Code::uvm_missing, evidence)
        .saying("/dev/nvidia-uvm is missing, and CUDA cannot start without it.");
  }
  return general_finding(Code::uvm_stale, evidence)
      .saying("CUDA cannot start, as happens when nvidia_uvm is left broken by a suspend.");
}

}  // namespace

bool has_kernel_module(const Host& host) {
  if (host.is_windows())
    return exists(host.files, host.path(host.environment.get("SystemRoot")) / "System32/nvcuda.dll");
  const Strings marks{"/proc/driver/nvidia", "/dev/nvidiactl", "/dev/dxg"};
  return std::ranges::any_of(marks, [&](const std::string& mark) { return exists(host.files, host.path(mark)); });
}

Finding explain_error(const Host& host, const Environment& environment, const GpuSurvey& survey, int error,
                      std::optional<int> gpu, const std::string& evidence) {
  const std::string which = gpu ? fmt::format("GPU {}", *gpu) : "The GPU";
  switch (error) {
    case cuda_error::uncorrectable_ecc:
      return general_finding(Code::ecc_errors, evidence)
          .saying(which + " has had a memory error that could not be corrected.");
    case cuda_error::stub_library:
      return {Code::driver_stub,
              fmt::format("The loader takes {}, a stub for linking, in place of the driver.", survey.driver_library),
              evidence, how_to_unload(host, environment, survey.driver_library)};
    case cuda_error::insufficient_driver:
    case cuda_error::call_needs_newer_driver:
      if (survey.api_version.empty()) return general_finding(Code::driver_too_old, evidence);
      return {Code::driver_too_old,
              fmt::format("The driver implements CUDA {}, which is too old for this toolkit.", survey.api_version),
              evidence, fmt::format("Update the driver, or use `--cuda '<={}'`.", survey.api_version)};
    case cuda_error::no_device:
    case cuda_error::invalid_device:
      return no_device(host, environment, evidence);
    case cuda_error::no_kernel_image:
      return {Code::no_kernel_image, "The build holds no code that this GPU can run.", evidence,
              fmt::format("Build for it: {}.", architecture_flag(survey))};
    case cuda_error::unsupported_ptx:
      return {Code::ptx_too_new,
              fmt::format("The build has only PTX for this GPU, from a toolkit newer than the driver's CUDA {}.",
                          survey.api_version),
              evidence,
              fmt::format("Build machine code for it ({}), or update the driver.", architecture_flag(survey))};
    case cuda_error::launch_timeout:
      return general_finding(Code::display_watchdog, evidence)
          .saying(which + " drives a display, whose watchdog ended a kernel that took too long.");
    case cuda_error::system_driver_mismatch:
    case cuda_error::compat_not_supported:
      return mismatched_driver(host, environment, survey, error, evidence);
    case cuda_error::system_not_ready:
      return {Code::fabric_manager_missing, "The NVSwitch fabric is not ready.", evidence,
              fmt::format("Install nvidia-fabricmanager {} and start it.", survey.driver_version)};
    case cuda_error::devices_unavailable:
      return {Code::gpu_exclusive, which + "'s compute mode admits no further process.", evidence,
              "Wait for the process that holds it, or choose another with CUDA_VISIBLE_DEVICES."};
    case cuda_error::out_of_memory:
      return {Code::gpu_busy, which + " has no free memory.", evidence,
              "Wait for the processes that `nvidia-smi` lists, or choose another GPU with CUDA_VISIBLE_DEVICES."};
    default:
      if (error == cuda_error::unknown && !host.is_windows()) return unified_memory_fault(host, evidence);
      return {Code::cuda_error, fmt::format("CUDA reported error {}{}.", error, gpu ? " on " + which : ""), evidence,
              "Look for Xid errors in `dmesg`, and try another kit with `kitprobe validate --all`."};
  }
}

}  // namespace kitprobe::nvidia
