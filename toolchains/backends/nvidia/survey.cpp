#include "toolchains/model/gpu.h"

#include "toolchains/backends/nvidia/cuda_errors.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

bool is_nvidia_display(const Files& files, const Path& device) {
  return trim(read_text(files, device / "vendor").value_or("")) == "0x10de" &&
         read_text(files, device / "class").value_or("").starts_with("0x03");
}

bool is_wsl_with_gpu(const Host& host) {
  return exists(host.files, host.path("/dev/dxg")) && exists(host.files, host.path("/usr/lib/wsl/lib/libcuda.so.1"));
}

std::string sign_of_gpu(const Host& host, const DriverAnswer& answer) {
  if (!answer.cuda_gpus.empty()) return "CUDA lists " + answer.cuda_gpus[0].name;
  if (!answer.nvml_gpus.empty()) return "NVML lists " + answer.nvml_gpus[0].name;
  if (host.is_windows()) return "";
  for (const Path& node : glob(host.files, host.path("/dev"), "nvidia*")) {
    if (int_after(node.name(), "nvidia")) return node.text() + " exists";
  }
  if (is_wsl_with_gpu(host)) return "WSL has /dev/dxg and NVIDIA's library";
  if (is_container(host)) return "";  // it sees its host's PCI bus, whether or not it was given a GPU
  for (const Path& device : glob(host.files, host.path("/sys/bus/pci/devices"), "*")) {
    if (is_nvidia_display(host.files, device)) return "the PCI bus has an NVIDIA card at " + device.name();
  }
  return "";
}

std::optional<Finding> rival_driver(const Host& host) {
  for (const Path& device : glob(host.files, host.path("/sys/bus/pci/devices"), "*")) {
    const std::string driver = resolve(host.files, device / "driver").name();
    if (!is_nvidia_display(host.files, device) || (driver != "nouveau" && !lowercase(driver).starts_with("nova")))
      continue;
    return Finding{Code::nouveau_bound, fmt::format("The kernel's {} driver has claimed the card.", driver),
                   (device / "driver").text(),
                   fmt::format("Put `blacklist {}` in /etc/modprobe.d, rebuild the initramfs, and reboot.",
                               driver == "nouveau" ? driver : "nova_core")};
  }
  return std::nullopt;
}

// These all reach CUDA as "no device", or as an unknown error.
std::optional<Finding> fault_below_cuda(const Host& host, const DriverAnswer& answer, const GpuSurvey& survey) {
  constexpr int nvml_version_mismatch = 18;
  const Path& library = survey.driver_library;
  if (host.is_windows() || answer.cuda_error == cuda_error::stub_library) return std::nullopt;
  const bool is_compat = contains(library.text(), "compat");  // which CUDA's own error tells of
  // A container under WSL is given Windows' library in another place.
  if (is_wsl_with_gpu(host) && !is_compat && !library.empty() && !library.is_within(host.path("/usr/lib/wsl"))) {
    return general_finding(Code::wsl_driver_shadowed,
                           fmt::format("the loader takes {}, and not that of /usr/lib/wsl/lib", library));
  }
  if (auto rival = answer.nvml_gpus.empty() ? rival_driver(host) : std::nullopt) return rival;
  if (answer.node_error == std::errc::permission_denied)
    return general_finding(Code::device_permissions, "opening /dev/nvidiactl gave EACCES; `ls -l` shows its group");
  if (answer.node_error == std::errc::operation_not_permitted)
    return general_finding(Code::container_lost_gpu, "opening /dev/nvidiactl gave EPERM");
  if (is_compat || answer.nvml_error != nvml_version_mismatch) return std::nullopt;
  return general_finding(
      Code::driver_library_mismatch,
      fmt::format("{}, and {}", library,
                  excerpt(read_text(host.files, host.path("/proc/driver/nvidia/version")).value_or("another module"))));
}

std::optional<Finding> fault_of(const Host& host, const Environment& environment, const DriverAnswer& answer,
                                const GpuSurvey& survey) {
  if (!answer.breakdown.empty()) {
    return Finding{Code::driver_unresponsive, "The NVIDIA driver does not answer.", "the query " + answer.breakdown,
                   "Look for Xid errors in `dmesg`; the machine may need a reboot."};
  }
  if (!answer.cuda_gpus.empty() || survey.sign_of_gpu.empty()) return std::nullopt;
  if (auto fault = fault_below_cuda(host, answer, survey)) return fault;
  if (answer.cuda_library.empty()) {
    if (host.is_windows())
      return Finding{Code::driver_library_missing, "A GPU is there, but System32 has no nvcuda.dll.",
                     survey.sign_of_gpu, "Install the NVIDIA driver again."};
    if (!has_kernel_module(host)) return driver_not_loaded(survey.sign_of_gpu);
    return Finding{Code::driver_library_missing, "A GPU is there, but the loader finds no libcuda.so.1.",
                   survey.sign_of_gpu,
                   "Install the driver's libraries; in a container, set NVIDIA_DRIVER_CAPABILITIES=compute,utility."};
  }
  const int error = answer.cuda_error.value_or(cuda_error::no_device);
  return explain_cuda_error(host, environment, survey, error,
                            fmt::format("cuInit gave error {}, though {}", error, survey.sign_of_gpu))
      .causing(Exit::broken);
}

}  // namespace

std::vector<Gpu> GpuSurvey::visible() const {
  std::vector<Gpu> shown = gpus;
  std::erase_if(shown, [](const Gpu& gpu) { return !gpu.ordinal; });
  return shown;
}

GpuSurvey survey_gpus(const Host& host, const Environment& environment) {
  const DriverAnswer answer = host.driver.query(environment, host.deadline);
  GpuSurvey survey;
  survey.sign_of_gpu = sign_of_gpu(host, answer);
  if (!answer.cuda_library.empty()) survey.driver_library = resolve(host.files, answer.cuda_library);
  survey.driver_version = answer.version;
  survey.cuda_version = answer.cuda_version;
  survey.gpus = answer.cuda_gpus;
  for (const Gpu& gpu : answer.nvml_gpus) {
    const auto is_same = [&](const Gpu& other) { return other.uuid == gpu.uuid; };
    Gpu* known = first_where(survey.gpus, is_same);
    if (known == nullptr) known = &survey.gpus.emplace_back(gpu);
    known->is_in_use = gpu.is_in_use;
    known->health = gpu.health;
  }
  survey.fault = fault_of(host, environment, answer, survey);
  return survey;
}

bool reach_same_gpus(const Environment& one, const Environment& other) {
  const Strings deciding{"LD_LIBRARY_PATH", "LD_PRELOAD", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"};
  return std::ranges::all_of(deciding, [&](const std::string& name) { return one.find(name) == other.find(name); });
}

bool is_container(const Host& host) {
  const Strings marks{"/.dockerenv", "/run/.containerenv", "/.singularity.d", "/run/systemd/container"};
  return host.environment.find("KUBERNETES_SERVICE_HOST") || host.environment.find("container") ||
         std::ranges::any_of(marks, [&](const std::string& mark) { return exists(host.files, host.path(mark)); });
}

}  // namespace kitprobe
