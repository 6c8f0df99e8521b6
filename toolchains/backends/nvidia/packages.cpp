// The packages of conda-forge and NVIDIA's wheels, and the driver that they need.
#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/model/advice.h"

namespace kitprobe::nvidia {
namespace {

VersionRange minor_releases(const ToolkitRange& range) {
  return VersionRange::between(range.oldest.release(), range.newest.release());
}

// Every conda package of the toolkit depends on this one, and so agrees with it.
PackageSpec conda_release(const ToolkitRange& range) {
  return {.name = "cuda-version", .versions = minor_releases(range), .label = "cuda", .label_version_parts = 2};
}

// This wheel is empty. Each of its extras names the wheels of one part, in the versions that go together.
PackageSpec wheels(const ToolkitRange& range, std::string extras) {
  const Version& oldest = range.oldest.package_version;
  const Version& newest = range.newest.package_version;
  const bool is_exact = range.is_exact && !oldest.empty() && !newest.empty();
  return {"cuda-toolkit", is_exact ? VersionRange::between(oldest, newest) : minor_releases(range), std::move(extras)};
}

// The branch of the driver that came with each release that a GPU or a major version begins at.
std::string driver_for(const Version& release) {
  for (const auto& [first, branch] : {std::pair(Version{12, 0}, 525), std::pair(Version{12, 8}, 570),
                                      std::pair(Version{12, 9}, 575), std::pair(Version{13, 0}, 580)}) {
    if (release == first) return fmt::format("driver {} or later", branch);
  }
  return fmt::format("a driver for CUDA {}", release);
}

}  // namespace

PackageSpecs toolkit_packages(const Host& host, Repository repository, const ToolkitRange& range) {
  if (repository == Repository::pypi) {
    // nvcc's wheel takes any version of crt and nvvm, and a newer one writes PTX that its ptxas refuses.
    PackageSpec toolkit = wheels(range, "nvcc,crt,nvvm,cudart,cccl,nvtx,profiler");
    std::tie(toolkit.label, toolkit.label_version_parts) = std::pair("cuda", 2U);
    return {toolkit};
  }
  // cuda-nvcc would bring a host compiler along, and activation scripts.
  const VersionRange compilers =
      range.is_exact ? VersionRange::between(range.oldest.version(), range.newest.version()) : minor_releases(range);
  PackageSpecs specs{{"cuda-nvcc-impl", compilers}, conda_release(range), {"cuda-cudart-dev"}, {"cuda-cccl"}};
  // These are tiny, and many projects take them for granted: two sets of headers, and the driver's stub.
  for (const char* name : {"cuda-nvtx-dev", "cuda-profiler-api"}) specs.push_back({.name = name, .is_optional = true});
  if (!host.is_windows()) specs.push_back({.name = "cuda-driver-dev", .is_optional = true});
  return specs;
}

PackageSpecs library_packages(Repository repository, const LibraryKind& kind, const VersionRange& versions,
                              const ToolkitRange& range) {
  const std::string name(kind.name);
  if (repository == Repository::conda_forge) {
    const std::string package(kind.package.conda_name());
    if (package.empty()) return {};
    return {{.name = package, .versions = versions, .label = name}, conda_release(range)};
  }
  // The wheels have no stubs of the driver's libraries, and TensorRT's have no headers.
  if (kind.is_stub || name == "tensorrt") return {};
  if (kind.is_part_of_toolkit()) {
    PackageSpec part = wheels(range, name);
    part.label = name;
    return {part};
  }
  PackageSpecs specs{{.name = fmt::format("nvidia-{}-cu{}", name, range.newest.version().major()),
                      .versions = versions,
                      .label = name}};
  if (name == "cudnn") specs.push_back(wheels(range, "cublas"));  // cuDNN would take the newest cuBLAS of any release
  return specs;
}

std::string driver_advice(const Host& host, const Inventory& inventory) {
  if (host.is_windows() || is_wsl(host)) return "Get the driver for Windows from https://www.nvidia.com/drivers.";
  if (is_jetson(host)) return "On a Jetson the driver comes with JetPack.";
  const auto is_before_turing = [](const Gpu& gpu) { return gpu.compute_capability < Version{7, 5}; };
  const bool needs_closed_module = std::ranges::any_of(inventory.gpu.to_build_for(), is_before_turing);
  const Package open{{"nvidia-open", "nvidia-open", "nvidia-open", "nvidia-open"}, "NVIDIA"};
  const Package closed{{"cuda-drivers-580"}, "NVIDIA"};
  return fmt::format(
      "As root, install NVIDIA's driver{}, and reboot.{}", with_package(inventory, needs_closed_module ? closed : open),
      needs_closed_module ? " GPUs before Turing need the proprietary module, of branch 580 at most." : "");
}

std::optional<Finding> check_driver(const Host& host, const Inventory& inventory, const Toolkit& toolkit) {
  const GpuSurvey& survey = inventory.gpu;
  Version needed{toolkit.version().major(), 0};
  std::string reason = toolkit.label() + ", the oldest toolkit that fits and can be installed,";
  for (const Gpu& gpu : survey.to_build_for()) {
    const Version first = first_release_for(Architecture::of(gpu.compute_capability));
    if (first > needed) std::tie(needed, reason) = std::pair(first, gpu.name);
  }
  if (survey.api_version.empty() || survey.api_version >= needed) return std::nullopt;
  return Finding{Code::driver_too_old,
                 fmt::format("A different driver is needed: {} needs {}.", reason, driver_for(needed)),
                 fmt::format("driver {} implements CUDA {}", survey.driver_version, survey.api_version),
                 "kitprobe installs no driver. " + driver_advice(host, inventory)};
}

}  // namespace kitprobe::nvidia
