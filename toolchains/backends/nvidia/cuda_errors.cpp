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
  const auto own =
      map_to(survey.to_build_for(), [](const Gpu& gpu) { return Architecture::of(gpu.compute_capability); });
  return fmt::format("`--arch {}`, or CMAKE_CUDA_ARCHITECTURES={} in a preset of your own",
                     text_of(normalized(own), ","), text_of(normalized(own), ";"));
}

std::optional<Finding> hidden_devices(const Host& host, const Environment& environment, const std::string& evidence) {
  const auto chosen = environment.find("CUDA_VISIBLE_DEVICES");
  if (!chosen || !has_kernel_module(host)) return std::nullopt;
  return Finding{Code::devices_hidden,
                 fmt::format("CUDA_VISIBLE_DEVICES is \"{}\", which leaves CUDA no GPU.", *chosen), evidence,
                 "Unset CUDA_VISIBLE_DEVICES or correct it; under a scheduler, ask for a GPU."};
}

Finding shows_no_gpu(const Host& host, const std::string& evidence) {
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
  if (is_container(host)) {
    return {Code::uvm_stale, "CUDA cannot start, as happens when a container's /dev/nvidia-uvm is out of date.",
            evidence,
            "If CUDA works on the host, run `nvidia-ctk cdi generate` again there, and start a new container. If not, "
            "reload nvidia_uvm or reboot."};
  }
  return general_finding(Code::uvm_stale, evidence)
      .saying("CUDA cannot start, as happens when nvidia_uvm is left broken by a suspend.");
}

bool has_open_kernel_module(const Host& host) {
  return contains(read_or_empty(host.files, host.path("/proc/driver/nvidia/version")), "Open Kernel Module");
}

// Jetson, WSL, virtual GPUs, sandboxes and the open kernel module each have causes of their own for the common errors.
std::optional<Finding> explain_by_platform(const Host& host, const GpuSurvey& survey, int error,
                                           const std::string& evidence) {
  using namespace cuda_error;
  const auto is_one_of = [&](std::initializer_list<int> errors) { return has(errors, error); };
  const auto is_free_vgpu = [](const Gpu& gpu) { return gpu.is_virtual && !gpu.is_in_use; };
  if (is_one_of({devices_unavailable, not_supported}) && std::ranges::any_of(survey.gpus, is_free_vgpu)) {
    return general_finding(Code::vgpu_unlicensed, evidence)
        .saying("The virtual GPU probably has no licence, or a profile without CUDA.");
  }
  if (is_jetson(host) && is_one_of({no_device, not_supported, unknown})) {
    return Finding{Code::cuda_error, fmt::format("CUDA reported error {} on this Jetson.", error), evidence,
                   "If it works as root, the user lacks a group. " + std::string(jetson_groups_fix) +
                       " An image must be for the host's JetPack."};
  }
  if (is_wsl(host) && error == symbol_not_found) {
    return Finding{Code::driver_library_missing, "Under WSL, a part of the driver is probably not in this container.",
                   evidence, "Update NVIDIA's container toolkit to 1.14.4 or later, or Docker Desktop to 4.31."};
  }
  if (is_wsl(host) && is_one_of({no_device, unknown})) {
    return Finding{Code::cuda_error, fmt::format("CUDA reported error {} under WSL.", error), evidence,
                   "In Windows, update NVIDIA's driver, and run `wsl --update` and `wsl --shutdown`. Install no driver "
                   "in Linux."};
  }
  if (is_wsl(host) && error == out_of_memory && survey.visible().empty() && survey.gpus.size() > 1) {
    return Finding{Code::cuda_error, "CUDA cannot start, as happens under WSL with many GPUs.", evidence,
                   "Name fewer of them in CUDA_VISIBLE_DEVICES."};
  }
  if (!host.is_windows() && error == operating_system) {
    return Finding{
        Code::cuda_error, "A system call of the driver failed, as happens in a sandbox.", evidence,
        "Let it read /proc/driver, write /proc/self/task, and use Unix sockets and memfd_create; `strace -f` "
        "shows which call is refused."};
  }
  if (error == not_initialized && has_open_kernel_module(host)) {
    return Finding{Code::cuda_error, "CUDA cannot start, as happens with the open kernel module's HMM on some kernels.",
                   evidence,
                   "Update the driver, or put `options nvidia_uvm uvm_disable_hmm=1` in /etc/modprobe.d and reboot."};
  }
  return std::nullopt;
}

}  // namespace

bool is_wsl(const Host& host) {
  return !host.is_windows() && exists(host.files, host.path("/dev/dxg"));
}

bool has_kernel_module(const Host& host) {
  if (host.is_windows())
    return exists(host.files, host.path(host.environment.get("SystemRoot")) / "System32/nvcuda.dll");
  const Strings marks{"/proc/driver/nvidia", "/dev/nvidiactl", "/dev/dxg", "/dev/nvmap"};
  return std::ranges::any_of(marks, [&](const std::string& mark) { return exists(host.files, host.path(mark)); });
}

Finding explain_error(const Host& host, const Environment& environment, const GpuSurvey& survey, int error,
                      std::optional<int> gpu, const std::string& evidence) {
  const std::string which = gpu ? fmt::format("GPU {}", *gpu) : "The GPU";
  const bool finds_no_gpu = error == cuda_error::no_device || error == cuda_error::invalid_device;
  if (auto hidden = finds_no_gpu ? hidden_devices(host, environment, evidence) : std::nullopt) return *hidden;
  if (auto of_platform = explain_by_platform(host, survey, error, evidence)) return *of_platform;
  if (error >= cuda_error::first_of_mps && error <= cuda_error::last_of_mps)
    return general_finding(Code::mps_unavailable, evidence);
  switch (error) {
    case cuda_error::uncorrectable_ecc:
      return general_finding(Code::ecc_errors, evidence)
          .saying(which + " has had a memory error that could not be corrected.");
    case cuda_error::stub_library:
      return {Code::driver_stub,
              fmt::format("The loader picks {}, a stub for linking, instead of the driver.", survey.driver_library),
              evidence, how_to_unload(host, environment, survey.driver_library)};
    case cuda_error::insufficient_driver:
    case cuda_error::call_needs_newer_driver:
      if (survey.api_version.empty()) return general_finding(Code::driver_too_old, evidence);
      return {Code::driver_too_old,
              fmt::format("The driver implements CUDA {}, which is too old for this toolkit.", survey.api_version),
              evidence, fmt::format("Update the driver, or use `--cuda '<={}'`.", survey.api_version)};
    case cuda_error::no_device:
    case cuda_error::invalid_device:
      return shows_no_gpu(host, evidence);
    case cuda_error::not_licensed:
      return general_finding(Code::vgpu_unlicensed, evidence);
    case cuda_error::no_kernel_image:
      return {Code::no_kernel_image, "The build contains no code that this GPU can run.", evidence,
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
