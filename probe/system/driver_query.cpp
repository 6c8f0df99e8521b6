// Both ends of the question to the driver. The few declarations that it needs are written out here, so that
// kitprobe builds with no CUDA present; they are part of the driver's stable ABI.

#include <array>
#include <fstream>
#include <future>

#include "presets/json.h"
#include "probe/system/driver_library.h"
#include "probe/system/real_host.h"
#include "probe/system/this_process.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr int capability_major_attribute = 75;
constexpr int capability_minor_attribute = 76;
constexpr unsigned busy_percent = 20;  // above what a desktop or a quick proof leaves
constexpr unsigned longest_name = 255;
using Name = std::array<char, longest_name + 1>;

// As NVML writes it.
std::string uuid_text(const std::array<unsigned char, 16>& bytes) {
  std::string text = "GPU";
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    text += fmt::format("{}{:02x}", has(std::array{0U, 4U, 6U, 8U, 10U}, i) ? "-" : "", bytes.at(i));
  }
  return text;
}

Json ask_cuda(const DriverLibrary& cuda) {
  Json answer{{"gpus", Json::array()}};

  if (!cuda.is_loaded()) return answer;
  answer["library"] = cuda.file().text();
  if (native_syntax == Syntax::posix && !std::fstream("/dev/nvidiactl", std::ios::in | std::ios::out))
    answer["node_error"] = errno;
  int version = 0;
  if (cuda.call("cuDriverGetVersion", &version) == 0) answer["version"] = version;

  int count = 0;
  int error = cuda.call("cuInit", 0U);
  if (error == 0) error = cuda.call("cuDeviceGetCount", &count);
  if (error != 0) answer["error"] = error;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    int major = 0;
    int minor = 0;
    std::size_t memory = 0;
    Name name{};
    std::array<unsigned char, 16> uuid{};
    cuda.call("cuDeviceGet", &device, ordinal);
    cuda.call("cuDeviceGetName", name.data(), int{longest_name}, device);
    cuda.call("cuDeviceGetUuid", uuid.data(), device);
    cuda.call("cuDeviceGetAttribute", &major, capability_major_attribute, device);
    cuda.call("cuDeviceGetAttribute", &minor, capability_minor_attribute, device);
    cuda.call("cuDeviceTotalMem_v2", &memory, device);
    answer["gpus"].push_back({name.data(), uuid_text(uuid), major, minor, memory, false, {false, 0, 0, 0}});
  }
  return answer;
}

// Asked with no room for a list, NVML gives the count of processes. A container may be shown none but its own, so the
// share of time in which a kernel ran counts too.
bool is_in_use(const DriverLibrary& nvml, void* device) {
  unsigned processes = 0;
  std::array<unsigned, 2> kernels_and_memory{};
  nvml.call("nvmlDeviceGetComputeRunningProcesses_v3", device, &processes, static_cast<void*>(nullptr));
  nvml.call("nvmlDeviceGetUtilizationRates", device, kernels_and_memory.data());
  return processes > 0 || kernels_and_memory[0] >= busy_percent;
}

Json health_of(const DriverLibrary& nvml, void* device) {
  constexpr std::uint64_t heat_or_power_brake = 0xE8;  // idling, the power cap and set clocks are no faults
  constexpr int uncorrected = 1;
  constexpr int since_the_driver_was_loaded = 0;
  std::uint64_t reasons = 0;
  GpuHealth health;
  nvml.call("nvmlDeviceGetCurrentClocksThrottleReasons", device, &reasons);
  nvml.call("nvmlDeviceGetTotalEccErrors", device, uncorrected, since_the_driver_was_loaded,
            &health.uncorrected_errors);
  nvml.call("nvmlDeviceGetCurrPcieLinkWidth", device, &health.link_lanes);
  nvml.call("nvmlDeviceGetMaxPcieLinkWidth", device, &health.most_link_lanes);
  return {(reasons & heat_or_power_brake) != 0, health.uncorrected_errors, health.link_lanes, health.most_link_lanes};
}

Json ask_nvml() {
  Json answer{{"gpus", Json::array()}};
  const DriverLibrary nvml(DriverLibrary::Which::nvml);
  if (!nvml.is_loaded()) return answer;
  if (const int error = nvml.call("nvmlInit_v2"); error != 0) {
    answer["error"] = error;
    return answer;
  }
  Name version{};
  nvml.call("nvmlSystemGetDriverVersion", version.data(), longest_name);
  answer["version"] = version.data();

  unsigned count = 0;
  nvml.call("nvmlDeviceGetCount_v2", &count);
  for (unsigned index = 0; index < count; ++index) {
    void* device = nullptr;
    if (nvml.call("nvmlDeviceGetHandleByIndex_v2", index, &device) != 0) continue;
    int major = 0;
    int minor = 0;
    std::array<std::uint64_t, 3> total_free_used{};
    Name name{};
    Name uuid{};
    nvml.call("nvmlDeviceGetName", device, name.data(), longest_name);
    nvml.call("nvmlDeviceGetUUID", device, uuid.data(), longest_name);
    nvml.call("nvmlDeviceGetCudaComputeCapability", device, &major, &minor);
    nvml.call("nvmlDeviceGetMemoryInfo", device, total_free_used.data());
    answer["gpus"].push_back(
        {name.data(), uuid.data(), major, minor, total_free_used[0], is_in_use(nvml, device), health_of(nvml, device)});
  }
  return answer;
}

std::vector<Gpu> gpus_of(const Json& answer) {
  return map_to(answer.at("gpus"), [](const Json& gpu) {
    const Json& health = gpu.at(6);
    return Gpu{gpu.at(0),
               gpu.at(1),
               {gpu.at(2).get<int>(), gpu.at(3).get<int>()},
               gpu.at(4),
               std::nullopt,
               gpu.at(5),
               {health.at(0), health.at(1), health.at(2), health.at(3)}};
  });
}

// A second process would take longer than all the rest of a warm scan, to find nothing.
bool has_no_trace_of_a_driver(const Environment& environment) {
  const RealFiles files;
  Paths traces{Path("/proc/driver/nvidia"), Path("/dev/nvidiactl"), Path("/dev/dxg"), Path("/etc/ld.so.preload")};
  for (const Path& folder : environment.paths("LD_LIBRARY_PATH"))
    append(traces, {folder / "libcuda.so.1", folder / "libnvidia-ml.so.1"});
  const auto known = read_text(files, Path("/etc/ld.so.cache"));
  return known && !contains(*known, "libcuda.so.1") && !contains(*known, "libnvidia-ml.so.1") &&
         environment.get("LD_PRELOAD").empty() &&
         std::ranges::none_of(traces, [&](const Path& trace) { return exists(files, trace); });
}

DriverAnswer read_answer(const Json& cuda, const Json& nvml) {
  DriverAnswer answer{.cuda_library = Path(cuda.value("library", "")),
                      .cuda_gpus = gpus_of(cuda),
                      .version = Version::parse(nvml.value("version", "")).value_or(Version()),
                      .nvml_gpus = gpus_of(nvml)};
  if (cuda.contains("version")) answer.cuda_version = Version::from_cuda_number(cuda.at("version"));
  if (cuda.contains("error")) answer.cuda_error = cuda.at("error").get<int>();
  if (nvml.contains("error")) answer.nvml_error = nvml.at("error").get<int>();
  answer.node_error = static_cast<std::errc>(cuda.value("node_error", 0));
  int ordinal = 0;
  for (Gpu& gpu : answer.cuda_gpus) gpu.ordinal = ordinal++;
  return answer;
}

}  // namespace

// On a line of its own, whatever a library may have printed before.
std::string answer_driver_query() {
  const DriverLibrary cuda(DriverLibrary::Which::cuda);  // first, since NVML loads it too
  auto nvml = std::async(std::launch::async, ask_nvml);
  Json answer{{"cuda", ask_cuda(cuda)}};
  answer["nvml"] = nvml.get();
  return "\n" + compact_text(answer) + "\n";
}

DriverAnswer ChildDriver::query(const Environment& environment, Seconds deadline) const {
  if (native_syntax == Syntax::posix && has_no_trace_of_a_driver(environment)) return {};
  const Outcome outcome = processes_.run({.program = own_program(),
                                          .arguments = {std::string(driver_query_command)},
                                          .environment = environment,
                                          .deadline = deadline});
  if (!outcome.succeeded()) return {.breakdown = outcome.ending_text()};
  for (const std::string_view line : lines_of(outcome.out)) {
    const Json answer = Json::parse(line, nullptr, false);
    if (answer.contains("cuda") && answer.contains("nvml")) return read_answer(answer["cuda"], answer["nvml"]);
  }
  return {.breakdown = "printed no answer"};
}

}  // namespace kitprobe
