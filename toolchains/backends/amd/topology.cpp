#include "toolchains/backends/amd/topology.h"

#include <charconv>

#include "toolchains/backends/amd/amd.h"
#include "toolchains/base/format.h"

namespace kitprobe::amd {
namespace {

constexpr std::string_view kfd_dir = "/sys/class/kfd/kfd";

// 0 if the text starts with no number.
std::uint64_t number_in(std::string_view text, int base = 10) {
  text = trim(text);
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

// From lines of a name and a number. 0 if it is missing, as names come and go between kernels.
std::uint64_t property(std::string_view properties, std::string_view name) {
  for (const std::string_view line : lines_of(properties)) {
    if (const auto words = split(line, " \t"); words.size() == 2 && words[0] == name) return number_in(words[1]);
  }
  return 0;
}

std::uint64_t video_memory(const Files& files, const Path& node) {
  std::uint64_t bytes = 0;
  for (const Path& file : glob(files, node, "mem_banks/*/properties")) {
    const std::string bank = read_or_empty(files, file);
    if (const auto heap = property(bank, "heap_type"); heap == 1 || heap == 2) bytes += property(bank, "size_in_bytes");
  }
  return bytes;
}

// The driver knows it only for server boards. For the others libdrm has a list: "744C, C8, AMD Radeon RX 7900 XTX".
std::string product_name(const Host& host, const Path& device_dir, std::uint64_t device) {
  const auto read = [&](const Path& file) { return std::string(trim(read_or_empty(host.files, file))); };
  if (std::string name = read(device_dir / "product_name"); !name.empty()) return name;
  const std::uint64_t revision = number_in(replace_all(read(device_dir / "revision"), "0x", ""), 16);
  const std::string list = read(host.path("/usr/share/libdrm/amdgpu.ids"));
  for (const std::string_view line : lines_of(list)) {
    const auto fields = split(line, ",");
    if (fields.size() == 3 && number_in(fields[0], 16) == device && number_in(fields[1], 16) == revision)
      return std::string(trim(fields[2]));
  }
  return fmt::format("AMD GPU {:04x}", device);
}

Node describe(const Host& host, const Path& dir, std::string_view properties) {
  const std::string render = fmt::format("renderD{}", property(properties, "drm_render_minor"));
  Node node{.id = std::string(trim(read_or_empty(host.files, dir / "gpu_id"))),
            .render_node = host.path("/dev/dri") / render,
            .device_dir = host.path("/sys/class/drm") / render / "device"};
  node.gpu = {.name = product_name(host, node.device_dir, property(properties, "device_id")),
              .uuid = fmt::format("GPU-{:016x}", property(properties, "unique_id")),
              .memory_bytes = video_memory(host.files, dir)};
  // Before Linux 5.15 the driver does not give it.
  if (const std::uint64_t target = property(properties, "gfx_target_version"); target >= 60000 && target < 1000000)
    node.gpu.gfx = Architecture::of_gfx_number(static_cast<int>(target));
  return node;
}

// Many Radeons have no unique id, and the partitions of one GPU may share theirs.
void tell_apart(std::vector<Node>& nodes) {
  const Strings uuids = map_to(nodes, [](const Node& node) { return node.gpu.uuid; });
  for (Node& node : nodes) {
    if (node.gpu.uuid == fmt::format("GPU-{:016x}", 0)) {
      node.gpu.uuid = node.render_node.name();
    } else if (std::ranges::count(uuids, node.gpu.uuid) > 1) {
      node.gpu.uuid += "/" + node.render_node.name();
    }
  }
}

}  // namespace

std::vector<Node> read_topology(const Host& host) {
  const Path dir = host.path(kfd_dir) / "topology/nodes";
  Strings names = host.is_windows() ? Strings() : host.files.list(dir);
  std::ranges::sort(names, {}, [](const std::string& name) { return number_in(name); });
  std::vector<Node> nodes;
  int index = 0;
  for (const std::string& name : names) {
    const std::string properties = read_or_empty(host.files, dir / name / "properties");
    if (property(properties, "simd_count") == 0) {
      if (!properties.empty()) ++index;
    } else if (Node node = describe(host, dir / name, properties); exists(host.files, node.render_node)) {
      node.index = index++;
      nodes.push_back(node);
    }
  }
  tell_apart(nodes);
  return nodes;
}

// A process has such a file for every GPU, whether or not it uses it.
bool has_job(const Host& host, const Node& node) {
  return std::ranges::any_of(glob(host.files, host.path(kfd_dir), "proc/*/vram_" + node.id),
                             [&](const Path& file) { return number_in(read_or_empty(host.files, file)) > 0; });
}

std::vector<GpuReading> read_sensors(const Host& host, const Environment&) {
  return map_to(read_topology(host), [&](const Node& node) {
    const auto first = [&](std::string_view pattern, double per_unit) -> std::optional<double> {
      for (const Path& file : glob(host.files, node.device_dir, pattern)) {
        if (const std::uint64_t value = number_in(read_or_empty(host.files, file)); value > 0)
          return static_cast<double>(value) / per_unit;
      }
      return std::nullopt;
    };
    const auto average = first("hwmon/*/power1_average", 1e6);
    return GpuReading{.uuid = node.gpu.uuid,
                      .has_job = has_job(host, node),
                      .celsius = first("hwmon/*/temp*_input", 1e3),
                      .watts = average ? average : first("hwmon/*/power1_input", 1e6)};
  });
}

}  // namespace kitprobe::amd
