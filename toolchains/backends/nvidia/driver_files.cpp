// What an image's files tell of its driver. Nothing is loaded, so versions come from names and from searching files.
#include <array>

#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe::nvidia {
namespace {

using namespace std::string_view_literals;

// Such as 535.183.01. On Jetson and under WSL the library's name ends in 1.1, which is no driver's version.
Version driver_version_at(std::string_view text) {
  const Version version = Version::parse_start(text).value_or(Version());
  return version.size() >= 2 && version.major() >= 100 ? version : Version();
}

Version version_of_library(const Path& real) {
  return driver_version_at(after(real.name(), ".so.").value_or(""));
}

// A copy of the stub has no version in its name, and is much smaller than any driver but WSL's.
bool is_stub(const Files& files, const Path& real) {
  constexpr std::uint64_t largest_stub = 256 << 10U;
  return real.parent().name() == "stubs" ||
         (has(std::array{"libcuda.so", "libcuda.so.1"}, real.name()) && !contains(real.text(), "/wsl/") &&
          files.info(real).value_or(FileInfo()).size <= largest_stub);
}

// `docker commit` leaves empty files where the driver was mounted. The library for forward compatibility, which
// NVIDIA's images have, works only on top of a driver.
bool is_candidate(const Files& files, const Path& real) {
  return !contains(real.text(), "/compat") && files.read(real, 0, 5) == "\177ELF\2";
}

// For an image in which ldconfig has not run, or whose driver is off the loader's path.
Paths libraries_in_usual_places(const Host& host) {
  Paths found;
  for (const std::string& dir : Strings{"usr/lib/" + host.processor + "-linux-gnu", "usr/lib64", "usr/lib"}) {
    for (const char* pattern : {"libcuda.so.*.*", "nvidia*/libcuda.so.*.*", "nvidia/*/libcuda.so.*.*"})
      append(found, glob(host.files, host.path(dir), pattern));
  }
  return found;
}

// A container's runtime mounts the driver and runs ldconfig. That may pass a stub by, unless a variable names it.
Finding stub_finding(const Host& host, const Path& stub, bool hides_driver) {
  const bool is_by_variable = has(host.environment.paths("LD_LIBRARY_PATH"), stub.parent()) ||
                              contains(host.environment.get("LD_PRELOAD"), stub.text());
  const Finding finding = general_finding(
      Code::driver_stub, fmt::format("{} comes first on {}", stub,
                                     is_by_variable ? "the path that the image's variables set" : "the loader's path"));
  return is_by_variable || hides_driver
             ? finding
             : finding.as(Severity::warning).saying("The loader may pick the toolkit's stub instead of the driver.");
}

std::vector<int> numbers_in(const std::string& text) {
  std::vector<int> numbers;
  for (const std::string_view part : split(text, ".-+_~")) {
    const auto number = parse_int(part);
    if (!number) break;
    numbers.push_back(*number);
  }
  return numbers;
}

// The module directories of the kernels that a boot loader would take: the newest, which may have several flavours.
// Headers and removed kernels leave directories there too.
Paths newest_kernels(const Host& host) {
  const Files& files = host.files;
  Paths all = glob(files, host.path("/lib/modules"), "*");
  if (all.empty()) all = glob(files, host.path("/usr/lib/modules"), "*");
  Paths kernels = filtered(all, [&](const Path& dir) {
    return exists(files, dir / "vmlinuz") || exists(files, host.path("/boot/vmlinuz-" + dir.name()));
  });
  if (kernels.empty())  // /boot may be another partition
    kernels = filtered(all, [&](const Path& dir) { return exists(files, dir / "modules.builtin"); });
  std::vector<int> newest;
  for (const Path& dir : kernels) newest = std::max(newest, numbers_in(dir.name()));
  return filtered(kernels, [&](const Path& dir) { return numbers_in(dir.name()) == newest; });
}

// Debian names it nvidia-current or nvidia-tesla-470. The others, such as nvidia-uvm, are not the driver.
bool is_main_module(const Path& file) {
  const std::string name = file.name();
  return std::ranges::all_of(split(before(name, ".ko"), "-"), [](std::string_view word) {
    return has(std::array{"nvidia", "current", "open", "tesla", "legacy"}, word) || Version::parse_start(word);
  });
}

Paths modules_for(const Files& files, const Path& kernel) {
  Paths found;
  for (const std::string dir : {"", "*/", "*/*/", "*/drivers/video/", "*/drivers/video/nvidia*/", "*/drivers/gpu/",
                                "*/drivers/gpu/nvidia*/", "*/nvidia*/*/"})
    append(found, glob(files, kernel, dir + "nvidia*.ko*"));
  return filtered(found, [&](const Path& file) { return is_main_module(file) && exists(files, file); });
}

// Empty for a compressed module that DKMS did not build.
Version version_of_module(const Host& host, const Path& kernel, const Path& module) {
  Version version;
  if (module.name().ends_with(".ko")) {
    search_file(host.files, module, "\0version="sv,
                [&](std::string_view rest) { return !(version = driver_version_at(rest)).empty(); });
  } else if (contains(module.text(), "/dkms/") || module.parent().name() == "extra") {
    // DKMS links to the build that it installed, which is in VERSION/KERNEL/PROCESSOR.
    for (const Path& link : glob(host.files, host.path("/var/lib/dkms"), "nvidia*/kernel-" + kernel.name() + "-*")) {
      if (version.empty()) version = driver_version_at(resolve(host.files, link).parent().parent().name());
    }
  }
  return version;
}

Finding missing_module(const Host& host, const Path& kernel, const DriverFiles& driver) {
  Finding finding{Code::driver_not_loaded,
                  fmt::format("The image has NVIDIA's driver, but no module for its kernel {}.", kernel.name()),
                  fmt::format("it has {}, and no nvidia.ko under {}", driver.library, kernel),
                  "Install that kernel's headers and run `dkms autoinstall -k " + kernel.name() +
                      "`, or install the module's package for it."};
  const bool has_source = !glob(host.files, host.path("/usr/src"), "nvidia*/dkms.conf").empty() ||
                          !glob(host.files, host.path("/usr/src/akmods"), "nvidia*").empty();
  if (!has_source || !exists(host.files, kernel / "build/Makefile")) return finding;
  finding.evidence += "; its source and the kernel's headers are there, so it may be built at boot";
  return finding.as(Severity::warning);
}

Findings check_module(const Host& host, const Paths& kernels, const DriverFiles& driver) {
  Findings found;
  for (const Path& kernel : kernels) {
    for (const Path& module : modules_for(host.files, kernel)) {
      const Version version = version_of_module(host, kernel, module);
      if (version == driver.version) return {};
      found.push_back(version.empty()
                          ? Finding{Code::requirement_not_checked,
                                    "The version of NVIDIA's kernel module was not compared with its library's.",
                                    fmt::format("{} is compressed, or states none", module),
                                    "Run `modinfo -F version` on it.", Severity::note}
                          : Finding{Code::driver_library_mismatch,
                                    fmt::format("The driver's library is {}, but its kernel module is {}.",
                                                driver.version, version),
                                    fmt::format("{}, and {}", driver.library, module),
                                    "Install both of one version, and remove the other."});
    }
  }
  if (found.empty()) return {missing_module(host, kernels.front(), driver)};
  const Finding* unknown = first_where(found, std::not_fn(&Finding::is_error));
  return {unknown == nullptr ? found.front() : *unknown};
}

Findings check_management_library(const Files& files, const Path& loaded, const DriverFiles& driver) {
  const Path nvml = resolve(files, loaded.parent() / "libnvidia-ml.so.1");
  const Version version = version_of_library(nvml);
  if (version.empty() || version == driver.version || !is_candidate(files, nvml)) return {};
  return {{Code::driver_library_mismatch,
           fmt::format("The driver's libraries are of two versions, {} and {}.", driver.version, version),
           fmt::format("{}, and {}", driver.library, nvml), "Install both of one version, and remove the other."}};
}

// Empty unless dpkg installed it.
Version packaged_fabric_manager(const Host& host) {
  const std::string status = "\n" + read_or_empty(host.files, host.path("/var/lib/dpkg/status"));
  std::string_view left = status;
  while (const auto rest = after(left, "\nPackage: nvidia-fabricmanager")) {
    const std::string_view record = before(left = *rest, "\n\n");
    if (before(record, "\n").starts_with("-dev") || !contains(record, " ok installed")) continue;
    const std::string_view version = before(after(record, "\nVersion: ").value_or(""), "\n");
    return driver_version_at(after(version, ":").value_or(version));
  }
  return {};
}

// Only machines with NVSwitch need one, so it may be absent. It refuses to start with any driver but its own.
Findings check_fabric_manager(const Host& host, const DriverFiles& driver) {
  const auto program = host.find_on_path("nv-fabricmanager");
  if (!program) return {};
  const std::string fix = fmt::format("Install nvidia-fabricmanager {}.", driver.version);
  if (const Version version = packaged_fabric_manager(host); !version.empty()) {
    if (version == driver.version) return {};
    return {{Code::fabric_manager_missing,
             fmt::format("The fabric manager is {}, and will not start with driver {}.", version, driver.version),
             fmt::format("dpkg's record of {}", *program), fix}};
  }
  bool names_driver = false;
  search_file(host.files, *program, driver.version.text(), [&](std::string_view) { return names_driver = true; });
  if (names_driver) return {};
  return {{Code::fabric_manager_missing,
           fmt::format("The fabric manager may not be that of driver {}.", driver.version),
           fmt::format("that version is nowhere in {}", *program), fix, Severity::warning}};
}

}  // namespace

DriverFiles read_driver_files(const Host& host, const Paths& loaded) {
  const Files& files = host.files;
  const auto is_usable = [&](const Path& file) { return is_candidate(files, resolve(files, file)); };
  const auto is_driver = [&](const Path& file) { return is_usable(file) && !is_stub(files, resolve(files, file)); };
  Paths drivers = filtered(loaded, is_driver);
  if (drivers.empty()) drivers = filtered(libraries_in_usual_places(host), is_driver);

  const Paths kernels = newest_kernels(host);
  DriverFiles driver{.has_kernel = !kernels.empty()};
  if (!loaded.empty() && is_usable(loaded.front()) && !is_driver(loaded.front()))
    driver.findings.push_back(stub_finding(host, loaded.front(), !drivers.empty()));
  if (drivers.empty()) return driver;

  driver.library = resolve(files, drivers.front());
  driver.version = version_of_library(driver.library);
  // Of several that the loader does not know, any may be the one that is set up later.
  const auto differs = [&](const Path& file) { return version_of_library(resolve(files, file)) != driver.version; };
  if (!has(loaded, drivers.front()) && std::ranges::any_of(drivers, differs)) driver.version = {};
  if (driver.version.empty()) return driver;
  if (driver.has_kernel) append(driver.findings, check_module(host, kernels, driver));
  append(driver.findings, check_management_library(files, drivers.front(), driver));
  append(driver.findings, check_fabric_manager(host, driver));
  return driver;
}

}  // namespace kitprobe::nvidia
