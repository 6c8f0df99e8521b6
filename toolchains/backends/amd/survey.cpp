// Which GPUs a HIP program would see, and why it would see none. The rules are those of the runtime's source.

#include <array>
#include <utility>

#include "toolchains/backends/amd/amd.h"
#include "toolchains/backends/amd/topology.h"
#include "toolchains/base/format.h"
#include "toolchains/platforms/distribution.h"

namespace kitprobe::amd {
namespace {

const std::string override_variable = "HSA_OVERRIDE_GFX_VERSION";

using Visible = std::vector<Node*>;

// By its place in the list, or by the start of a UUID that no other GPU shares.
Node* named_by(const Visible& nodes, std::string_view entry) {
  if (const auto place = parse_int(entry))
    return *place >= 0 && *place < std::ssize(nodes) ? nodes.at(static_cast<std::size_t>(*place)) : nullptr;
  const Visible fitting = filtered(nodes, [&](const Node* node) {
    return entry.size() > 4 && lowercase(entry).starts_with("gpu-") &&
           lowercase(node->gpu.uuid).starts_with(lowercase(entry));
  });
  return fitting.size() == 1 ? fitting.front() : nullptr;
}

// The list ends at its first entry that names no GPU. ROCr, below HIP, forgives spaces, and also ends at a repeat.
Visible chosen_by(const Visible& nodes, const std::string& list, bool is_of_rocr) {
  const std::string text = is_of_rocr ? list : replace_all(list, "\"", "");
  Visible chosen;
  for (const std::string_view entry : split(text, ",")) {
    auto* const node = named_by(nodes, is_of_rocr ? trim(entry) : entry);
    if (node == nullptr || (is_of_rocr && has(chosen, node))) break;
    add_once(chosen, node);
  }
  return chosen;
}

// Numbers the visible GPUs. Returns the fault if none is left.
std::optional<Finding> apply_visibility(const Environment& environment, std::vector<Node>& nodes) {
  Visible visible;
  for (Node& node : nodes) visible.push_back(&node);
  const std::string of_hip = environment.find("HIP_VISIBLE_DEVICES") ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
  for (const std::string& name : Strings{"ROCR_VISIBLE_DEVICES", of_hip}) {
    const auto list = environment.find(name);
    if (!list) continue;
    const std::size_t offered = visible.size();
    visible = chosen_by(visible, *list, name != of_hip);
    if (!visible.empty()) continue;
    return general_finding(Code::devices_hidden, fmt::format("it is \"{}\", and chooses among {}", *list, offered))
        .saying(name + " leaves HIP no GPU.");
  }
  for (int ordinal = 0; Node* node : visible) node->gpu.ordinal = ordinal++;
  return std::nullopt;
}

// Gives the GPU the architecture that the runtime would take it for.
std::optional<Finding> apply_override(const Environment& environment, Node& node) {
  const std::string for_node = fmt::format("{}_{}", override_variable, node.index);
  const std::string& name = environment.find(for_node) ? for_node : override_variable;
  const auto value = environment.find(name);
  if (!value) return std::nullopt;
  const std::string evidence = fmt::format("{} is \"{}\"", name, *value);
  const auto version = Version::parse(*value);
  const int step = parse_int(value->substr(value->rfind('.') + 1)).value_or(0);
  if (!version || version->size() != 3 || version->major() > 63 || version->minor() > 15 || step > 15) {
    return Finding{Code::gfx_overridden, fmt::format("ROCm refuses {}, and then finds no GPU.", name), evidence,
                   "Unset it, or write three decimal numbers: 10.3.0 for gfx1030, 9.0.10 for gfx90a.", Severity::error};
  }
  const auto posed = Architecture::of_gfx_number((version->major() * 10000) + (version->minor() * 100) + step);
  const auto real = std::exchange(node.gpu.gfx, posed);
  if (!real || real == posed || !node.gpu.ordinal) return std::nullopt;
  return general_finding(Code::gfx_overridden, evidence)
      .saying(fmt::format("{} is {}, and is made to run code for {}.", node.gpu.name, real->gfx, posed.gfx));
}

// The runtime opens every GPU's node before it looks at which are wanted.
std::optional<Finding> check_device_nodes(const Host& host, const std::vector<Node>& nodes) {
  Paths needed = map_to(nodes, &Node::render_node);
  needed.insert(needed.begin(), host.path("/dev/kfd"));
  for (const Path& path : needed) {
    const auto info = host.files.info(path);
    if (!info) {
      return Finding{Code::driver_not_loaded, "An AMD GPU is there, but /dev/kfd is not.",
                     needed.back().text() + " exists",
                     is_container(host) ? "Give the container `--device /dev/kfd` as well as `--device /dev/dri`."
                                        : "Look for errors of amdgpu and kfd in `dmesg`."};
    }
    if (!info->is_closed_device) continue;
    return Finding{Code::device_permissions, fmt::format("This user may not open {}.", path), "`ls -l` shows its group",
                   "Run `sudo usermod -aG render,video USER`, and log in again. Give a container the numbers of those "
                   "groups with `--group-add`."};
  }
  return std::nullopt;
}

}  // namespace

GpuSurvey survey_gpus(const Host& host, const Environment& environment) {
  GpuSurvey survey{.vendor = &vendor()};
  std::vector<Node> nodes = read_topology(host);
  if (nodes.empty()) return survey;
  survey.sign_of_gpu = "the kfd topology lists " + nodes.front().gpu.name;
  // Only AMD's own build of the driver has a version. The kernel's has none but the kernel's.
  const std::string version = read_or_empty(host.files, host.path("/sys/module/amdgpu/version"));
  survey.driver_version = Version::parse_start(trim(version)).value_or(Version());
  survey.fault = check_device_nodes(host, nodes);
  if (!survey.fault) survey.fault = apply_visibility(environment, nodes);
  for (Node& node : nodes) {
    node.gpu.is_in_use = has_job(host, node);
    if (const auto remark = apply_override(environment, node)) add_once(survey.remarks, *remark);
  }
  if (const Finding* refusal = first_error(survey.remarks)) survey.fault = *refusal;
  survey.gpus = map_to(nodes, &Node::gpu);
  for (Gpu& gpu : survey.gpus) {
    if (survey.fault) gpu.ordinal.reset();
  }
  return survey;
}

Finding explain_error(const Host&, const Environment&, const GpuSurvey& survey, int error, std::optional<int> gpu,
                      const std::string& evidence) {
  constexpr int out_of_memory = 2;
  constexpr std::array no_code{98, 200, 209, 303};  // which of them depends on the release
  if (survey.fault) return *survey.fault;
  if (has(no_code, error)) return general_finding(Code::hip_no_code_for_gpu, evidence);
  if (error == out_of_memory) {
    return {Code::gpu_busy, fmt::format("GPU {} has no free memory.", gpu.value_or(0)), evidence,
            "Wait for the processes that `amd-smi process` lists, or choose another GPU."};
  }
  return {Code::cuda_error, fmt::format("HIP reported error {}.", error), evidence,
          "See whether `rocminfo` lists the GPU, look for errors of amdgpu in `dmesg`, and try another ROCm."};
}

}  // namespace kitprobe::amd
