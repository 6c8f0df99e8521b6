// Xids are the driver's error reports. NVML gives them only to a process that is listening when they happen.
#include <map>

#include "toolchains/backends/nvidia/driver.h"
#include "toolchains/backends/nvidia/driver_library.h"
#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe::nvidia {
namespace {

constexpr std::string_view event_mark = "xid ";
constexpr unsigned heartbeat_ms = 5000;

// nvmlEventData_t
struct Event {
  void* device = nullptr;
  std::uint64_t type = 0;
  std::uint64_t xid = 0;
  std::array<unsigned, 2> mig_instances{};
};

// Those whose immediate action in NVIDIA's Xid catalog is a reset or a reboot. It has 109 among them too, which
// NVIDIA's own device plugin for Kubernetes takes for an application's, so that one only warns.
// So do 74 and 144 to 149, whose action depends on details that NVML omits.
const std::map<int, std::string_view>& xids_that_need_a_reset() {
  static const std::map<int, std::string_view> meanings{{46, "it stopped processing"},
                                                        {48, "a double-bit memory error"},
                                                        {62, "an internal controller halted"},
                                                        {64, "it could not remap bad memory"},
                                                        {79, "it has fallen off the bus"},
                                                        {95, "a memory error that was not contained"},
                                                        {110, "a security fault"},
                                                        {119, "its system processor timed out"},
                                                        {120, "an error of its system processor"},
                                                        {136, "a link failed to train"},
                                                        {140, "a memory error that it could not recover from"},
                                                        {143, "it failed to start"},
                                                        {150, "an NVLink error"},
                                                        {151, "a key rotation failed"},
                                                        {155, "an NVLink error"},
                                                        {156, "it retired a part of itself"},
                                                        {158, "a fatal timeout"}};
  return meanings;
}

}  // namespace

std::optional<Finding> judge_xid(const Gpu& gpu, int xid) {
  // An exception in a kernel, a bad address, a channel that was stopped or cleaned up, and a bad video stream.
  constexpr std::array of_applications{13, 31, 43, 45, 68};
  if (has(of_applications, xid)) return std::nullopt;
  const auto meaning = xids_that_need_a_reset().find(xid);
  if (meaning == xids_that_need_a_reset().end()) return gpu.finding(Code::xid_reported, fmt::format("had Xid {}", xid));
  return gpu.finding(Code::xid_fault, fmt::format("had Xid {}: {}", xid, meaning->second));
}

// Prints an empty line now and then, so that its parent can tell a quiet driver from one that hangs.
void print_events(LibraryOpener open_library, const Environment& environment,
                  const std::function<bool(std::string)>& print) {
  constexpr std::uint64_t xid_events = 0x8;
  constexpr int timed_out = 10;
  const auto nvml = open_nvml(open_library, environment);
  if (!nvml) return;
  const std::vector<void*> devices = start_nvml(*nvml);
  const auto events = answer_of<void*>(*nvml, "nvmlEventSetCreate");
  std::map<void*, std::string> uuids;  // asked for now, since a GPU with a fault may not tell
  for (void* device : devices) {
    if (events && call(*nvml, "nvmlDeviceRegisterEvents", device, xid_events, *events) == 0)
      uuids[device] = nvml_uuid(*nvml, device);
  }
  while (events && !uuids.empty()) {
    Event event;
    const int error = call(*nvml, "nvmlEventSetWait_v2", *events, &event, heartbeat_ms);
    if (error != 0 && error != timed_out) return;
    if (!print(error == 0 ? fmt::format("\n{}{} {}\n", event_mark, event.xid, uuids[event.device]) : "\n")) return;
  }
}

void watch_events(const Host& host, const Environment& environment, const GpuSurvey& survey,
                  const std::function<void(Finding)>& report, const std::function<bool()>& should_stop) {
  const auto take_line = [&](std::string_view line) {
    const auto xid = line.starts_with(event_mark) ? int_after(line, event_mark) : std::nullopt;
    for (const Gpu& gpu : survey.visible()) {
      if (auto finding = xid && contains(line, gpu.uuid) ? judge_xid(gpu, *xid) : std::nullopt) report(*finding);
    }
    return true;
  };
  if (host.own_program.empty()) return;
  host.processes.run({.program = host.own_program,
                      .arguments = {std::string(event_watch_command), backend().compiler_name},
                      .environment = environment,
                      .deadline = host.deadline + std::chrono::milliseconds(heartbeat_ms),
                      .output_renews_deadline = true,
                      .take_line = take_line,
                      .should_stop = should_stop});
}

}  // namespace kitprobe::nvidia
